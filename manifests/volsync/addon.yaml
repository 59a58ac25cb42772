apiVersion: berth.dev/v1alpha1
kind: AddonDefinition
name: volsync
displayName: VolSync
description: Replicates persistent volumes between clusters and to off-site storage.
source:
  chart: chart
namespace:
  default: volsync-system
  # volsync-addon-controller ignored spec.installNamespace, so old objects carry values that nobody meant.
  honourInstallNamespace: false
cleanup:
  policy: IfCreatedAndUnused
  leftovers:
    - group: coordination.k8s.io
      kind: Lease
      name: b95b3104.backube
