# Installs VolSync, in edge-backup, on the clusters that your Placement open-cluster-management/edge selects.
# OCM uninstalls it from all others, so run `berth plan -f` on this first. With the manager's chart,
# leave out the ClusterManagementAddOn and set volsync.clusterManagementAddOn.installStrategy.
apiVersion: addon.open-cluster-management.io/v1beta1
kind: AddOnDeploymentConfig
metadata:
  name: volsync-edge
  namespace: open-cluster-management
spec:
  agentInstallNamespace: edge-backup
---
apiVersion: addon.open-cluster-management.io/v1beta1
kind: ClusterManagementAddOn
metadata:
  name: volsync
spec:
  addOnMeta:
    displayName: VolSync
  installStrategy:
    type: Placements
    placements:
      - name: edge
        namespace: open-cluster-management
        configs:
          - group: addon.open-cluster-management.io
            resource: addondeploymentconfigs
            name: volsync-edge
            namespace: open-cluster-management
