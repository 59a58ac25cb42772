apiVersion: berth.dev/v1alpha1
kind: AddonDefinition
name: yurt-manager
displayName: OpenYurt manager
description: The controllers and webhooks of OpenYurt
source:
  repository: https://openyurtio.github.io/openyurt-helm
  chart: yurt-manager
  version: 1.7.0
namespace:
  writtenFor: kube-system
  default: openyurt
cleanup:
  leftovers:
    - group: coordination.k8s.io
      kind: Lease
      name: cloud-yurt-manager
variables:
  replicaCount: replicaCount
  logLevel: log.level
  controllers: controllers
objects:
  # yurthub reads this from kube-system, wherever yurt-manager runs.
  - kind: ConfigMap
    name: yurt-hub-cfg
    pinTo: kube-system
  # yurt-manager fills these in when it starts.
  - kind: Secret
    name: yurt-manager-webhook-certs
    agentWrites: [.data]
  - kind: MutatingWebhookConfiguration
    agentWrites: [.webhooks]
  - kind: ValidatingWebhookConfiguration
    agentWrites: [.webhooks]
  - kind: ClusterRole
    name: yurt-hub-multiplexer
    agentWrites: [.rules]
  - kind: CustomResourceDefinition
    name: nodepools.apps.openyurt.io
    agentWrites: [.spec.conversion.webhook.clientConfig.caBundle]
  - kind: CustomResourceDefinition
    name: yurtappsets.apps.openyurt.io
    agentWrites: [.spec.conversion.webhook.clientConfig.caBundle]
  - kind: CustomResourceDefinition
    name: gateways.raven.openyurt.io
    agentWrites: [.spec.conversion.webhook.clientConfig.caBundle]
