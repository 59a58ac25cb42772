# Leaves the installation to OLM. The ManagedCluster must be labelled vendor=OpenShift.
apiVersion: addon.open-cluster-management.io/v1beta1
kind: ManagedClusterAddOn
metadata:
  name: volsync
  namespace: cluster1
  annotations:
    volsync-addon-deploy-type: olm
    operator-subscription-channel: stable
spec: {}
