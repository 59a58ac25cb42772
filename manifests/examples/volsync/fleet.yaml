# Gives every cluster that has no config of its own the namespace backup. With the manager's chart,
# leave out the ClusterManagementAddOn and set volsync.clusterManagementAddOn.defaultConfig.
apiVersion: addon.open-cluster-management.io/v1beta1
kind: AddOnDeploymentConfig
metadata:
  name: volsync-fleet
  namespace: open-cluster-management
spec:
  agentInstallNamespace: backup
---
apiVersion: addon.open-cluster-management.io/v1beta1
kind: ClusterManagementAddOn
metadata:
  name: volsync
spec:
  addOnMeta:
    displayName: VolSync
  defaultConfigs:
    - group: addon.open-cluster-management.io
      resource: addondeploymentconfigs
      name: volsync-fleet
      namespace: open-cluster-management
  installStrategy:
    type: Manual
