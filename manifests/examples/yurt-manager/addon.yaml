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
  labels:
    # The Jobs that convert Nodes run here, and are privileged.
    pod-security.kubernetes.io/enforce: privileged
cleanup:
  leftovers:
    - group: coordination.k8s.io
      kind: Lease
      name: cloud-yurt-manager
    # A finished conversion stays for two hours.
    - group: batch
      kind: Job
      name: node-servant-conversion-*
    - kind: Pod
      name: node-servant-conversion-*
variables:
  replicaCount: replicaCount
  logLevel: log.level
  controllers: controllers
objects:
  # yurthub reads this from kube-system, wherever yurt-manager runs.
  - kind: ConfigMap
    name: yurt-hub-cfg
    pinTo: kube-system
  # Its controllers would otherwise create these there, and an uninstall would leave them.
  - kind: ServiceAccount
    name: yurt-manager-*-controller
    copyTo: [kube-system]
  # yurt-manager fills these in when it starts.
  - kind: Secret
    name: yurt-manager-webhook-certs
    agentWrites: [.data]
    # It makes a new certificate in a new namespace, so this need not hold a move.
    disposable: true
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
patches:
  # In 1.7 the controllers ignore --working-namespace and use accounts in kube-system. The chart's
  # subject stays, for a build that honours the flag.
  - target:
      kind: ClusterRoleBinding
      name: yurt-manager-.+-controller-binding
    patch: |
      - {op: copy, from: /subjects/0, path: /subjects/1}
      - {op: replace, path: /subjects/1/namespace, value: kube-system}
  # The Node webhook expects this account in the working namespace. It would refuse the last step
  # of a conversion, and the Node would stay cordoned.
  - patch: |
      kind: ValidatingWebhookConfiguration
      metadata:
        name: yurt-manager-validating-webhook-configuration
      webhooks:
        - name: validate.core.v1.node.openyurt.io
          matchConditions:
            - name: not-the-conversion-controller
              expression: request.userInfo.username != 'system:serviceaccount:kube-system:yurt-manager-yurt-node-conversion-controller'
  # yurt-manager saves the first list of webhooks that it sees here, and puts that back over any
  # later one. Blanked, it saves the new list.
  - target:
      kind: (Mutating|Validating)WebhookConfiguration
    patch: |
      metadata:
        annotations:
          yurt-manager-template: ""
