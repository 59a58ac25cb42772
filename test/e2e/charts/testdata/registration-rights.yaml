# The roles of the agents, and what the manager's chart grants for them.
apiVersion: v1
kind: Namespace
metadata: {name: beacon-shared}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: reader, namespace: beacon-shared}
rules: [{apiGroups: [""], resources: [configmaps], verbs: [list]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: beacon-reports}
rules: [{apiGroups: [""], resources: [configmaps], verbs: [list]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: tunnel-reports}
rules: [{apiGroups: [""], resources: [configmaps], verbs: [list]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: registration}
rules:
  - {apiGroups: [rbac.authorization.k8s.io], resources: [clusterroles], resourceNames: [beacon-reports], verbs: [get, bind]}
  - {apiGroups: [rbac.authorization.k8s.io], resources: [roles], resourceNames: [reader], verbs: [get, bind]}
  - {apiGroups: [certificates.k8s.io], resources: [certificatesigningrequests], verbs: [list, watch]}
  - {apiGroups: [certificates.k8s.io], resources: [certificatesigningrequests/approval, certificatesigningrequests/status], verbs: [update]}
  - {apiGroups: [certificates.k8s.io], resources: [signers], resourceNames: [kubernetes.io/kube-apiserver-client], verbs: [approve]}
  - {apiGroups: [certificates.k8s.io], resources: [signers], resourceNames: [example.com/tunnel], verbs: [approve, sign]}
  - {apiGroups: [""], resources: [secrets], resourceNames: [tunnel-ca], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: registration}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: registration}
subjects: [{kind: ServiceAccount, name: manager, namespace: open-cluster-management}]
