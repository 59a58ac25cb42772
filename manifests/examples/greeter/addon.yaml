apiVersion: berth.dev/v1alpha1
kind: AddonDefinition
name: greeter
displayName: Greeter
description: An example whose chart hard-codes kube-system in its webhooks
source:
  chart: ./chart
namespace:
  writtenFor: kube-system
  default: greeter-system
variables:
  replicaCount: replicaCount
  image: image
  externalName: service.externalName
  webhookPort: service.port
