# The recordings were made from this addon, so it must not change.
apiVersion: berth.dev/v1alpha1
kind: AddonDefinition
name: vault
displayName: Vault
description: Has one of everything that Berth stores.
source:
  chart: ./chart
namespace:
  default: vault-system
  allowed: [vault-*]
cleanup:
  policy: IfCreatedAndUnused
  leftovers:
    - {group: coordination.k8s.io, kind: Lease, name: vault-*}
values:
  schema: "1"
variables:
  schema: schema
  volume: volume
apiVersions: [monitoring.coreos.com/v1]
objects:
  - {kind: ServiceMonitor, optional: true}
  - {kind: ValidatingWebhookConfiguration, agentWrites: [.webhooks]}
  - {kind: ConfigMap, name: settings, copyTo: [kube-public]}
