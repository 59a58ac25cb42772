apiVersion: berth.dev/v1alpha1
kind: AddonDefinition
name: ledger
source:
  chart: ./chart
variables:
  schema: schema
