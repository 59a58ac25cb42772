apiVersion: berth.dev/v1alpha1
kind: AddonDefinition
name: shipper
source:
  chart: ./chart
dependsOn: [store]
values:
  level: info
overlays:
  - clusterSelector: env=prod
    values: {level: error}
facts:
  - {path: cluster, from: Name}
  - {path: 'labels.example\.com/zone', from: Label, key: zone, default: nowhere}
  - {path: banner, from: Claim, key: banner.example.com, optional: true}
valuesFrom:
  - {kind: ConfigMap, name: shipper}
  - {kind: Secret, name: shipper, namespace: Cluster, key: token, path: token}
variables:
  OUTPUTS: outputs
  BATCH: batch
