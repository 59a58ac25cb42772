apiVersion: berth.dev/v1alpha1
kind: AddonDefinition
name: tunnel
source: {manifests: manifests}
health: Lease
registration:
  kubeClient:
    permissions: [{clusterRole: tunnel-reports}]
  customSigners:
    - {name: example.com/tunnel, ca: {name: tunnel-ca}}
