# Installs VolSync on cluster1, in volsync-system.
apiVersion: addon.open-cluster-management.io/v1beta1
kind: ManagedClusterAddOn
metadata:
  name: volsync
  namespace: cluster1
spec: {}
