# Exactly what ACM grants volsync-addon-controller, less its rights on CSRs and access reviews.
apiVersion: v1
kind: ServiceAccount
metadata: {name: manager, namespace: open-cluster-management}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: manager}
rules:
  - {apiGroups: [work.open-cluster-management.io], resources: [manifestworks], verbs: ["*"]}
  - {apiGroups: [""], resources: [configmaps, events], verbs: ["*"]}
  - {apiGroups: [addon.open-cluster-management.io], resources: [managedclusteraddons], verbs: [get, list, watch, create, update, delete]}
  - {apiGroups: [addon.open-cluster-management.io], resources: [managedclusteraddons/status, clustermanagementaddons/status], verbs: [update, patch]}
  - {apiGroups: [addon.open-cluster-management.io], resources: [managedclusteraddons/finalizers, clustermanagementaddons/finalizers], verbs: [update]}
  - {apiGroups: [addon.open-cluster-management.io], resources: [clustermanagementaddons], verbs: [get, list, watch, patch]}
  - {apiGroups: [addon.open-cluster-management.io], resources: [addondeploymentconfigs], verbs: [get, list, watch]}
  - {apiGroups: [cluster.open-cluster-management.io], resources: [managedclusters], verbs: [get, list, watch]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, list, watch, create, update, patch]}
  - {apiGroups: [rbac.authorization.k8s.io], resources: [roles, rolebindings], verbs: [get, list, watch, create, update, delete]}
  - {apiGroups: ["", apps], resources: [pods, replicasets], verbs: [get, list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: manager}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: manager}
subjects: [{kind: ServiceAccount, name: manager, namespace: open-cluster-management}]
