apiVersion: addon.open-cluster-management.io/v1alpha1
kind: AddOnTemplate
metadata:
  name: beacon-v1
spec:
  addonName: beacon
  registration:
    - type: KubeClient
      kubeClient:
        hubPermissions:
          - type: CurrentCluster
            currentCluster: {clusterRoleName: beacon-reports}
          - type: SingleNamespace
            singleNamespace:
              namespace: beacon-shared
              roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reader}
  agentSpec:
    workload:
      manifests:
        - {apiVersion: v1, kind: Namespace, metadata: {name: beacon-system}}
        - {apiVersion: v1, kind: ServiceAccount, metadata: {name: beacon, namespace: beacon-system}}
        - apiVersion: rbac.authorization.k8s.io/v1
          kind: ClusterRoleBinding
          metadata: {name: beacon}
          roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
          subjects: [{kind: ServiceAccount, name: beacon, namespace: beacon-system}]
        - apiVersion: apps/v1
          kind: Deployment
          metadata: {name: beacon, namespace: beacon-system}
          spec:
            selector: {matchLabels: {app: beacon}}
            template:
              metadata: {labels: {app: beacon}}
              spec:
                serviceAccountName: beacon
                nodeSelector: {kubernetes.io/os: linux}
                containers:
                  - name: agent
                    image: registry.test/beacon:1
                    args: ["--cluster={{CLUSTER_NAME}}", "--hub={{HUB_KUBECONFIG}}", "--interval={{INTERVAL}}"]
                    env: [{name: OWN, value: "{{INSTALL_NAMESPACE}}"}]
---
apiVersion: addon.open-cluster-management.io/v1alpha1
kind: ClusterManagementAddOn
metadata:
  name: beacon
spec:
  addOnMeta: {displayName: Beacon}
  supportedConfigs:
    - {group: addon.open-cluster-management.io, resource: addondeploymentconfigs}
    - {group: addon.open-cluster-management.io, resource: addontemplates, defaultConfig: {name: beacon-v1}}
