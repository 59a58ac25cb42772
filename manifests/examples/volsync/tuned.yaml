# Sets everything but the namespace, so VolSync runs in its default, volsync-system.
apiVersion: addon.open-cluster-management.io/v1beta1
kind: AddOnDeploymentConfig
metadata:
  name: volsync
  namespace: cluster1
spec:
  nodePlacement:
    nodeSelector:
      node-role.kubernetes.io/infra: ""
    tolerations:
      - key: node-role.kubernetes.io/infra
        operator: Exists
        effect: NoSchedule
  registries:
    - source: quay.io/backube
      mirror: registry.example.com/backube
  resourceRequirements:
    - containerID: deployments:volsync:manager
      resources:
        requests: {cpu: 200m, memory: 128Mi}
        limits: {memory: 2Gi}
  proxyConfig:
    httpsProxy: http://proxy.example.com:3128
    noProxy: .cluster.local,.svc,10.96.0.1
  customizedVariables:
    - name: replicaCount
      value: "2"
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
