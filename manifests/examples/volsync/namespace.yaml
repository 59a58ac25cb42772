# Installs VolSync on cluster1 in team-blue, or moves it there.
apiVersion: addon.open-cluster-management.io/v1beta1
kind: AddOnDeploymentConfig
metadata:
  name: volsync
  namespace: cluster1
spec:
  agentInstallNamespace: team-blue
---
apiVersion: addon.open-cluster-management.io/v1beta1
kind: ManagedClusterAddOn
metadata:
  name: volsync
  namespace: cluster1
spec:
  configs:
    - group: addon.open-cluster-management.io
      resource: addondeploymentconfigs
      name: volsync
      namespace: cluster1
