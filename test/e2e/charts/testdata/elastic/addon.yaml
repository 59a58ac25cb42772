apiVersion: berth.dev/v1alpha1
kind: AddonDefinition
name: elastic
source:
  chart: ./chart
variables:
  edition: edition
