apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: yurt-manager-nodes}
rules: [{apiGroups: [""], resources: [nodes], verbs: [get, list, patch]}]
{{- range $account, $binding := dict
  "yurt-manager" "yurt-manager-controller-role-binding"
  "yurt-manager-nodepool-controller" "yurt-manager-nodepool-controller-binding"
  "yurt-manager-yurt-node-conversion-controller" "yurt-manager-yurt-node-conversion-controller-binding" }}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: {{ $account }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: {{ $binding }}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: yurt-manager-nodes}
subjects: [{kind: ServiceAccount, namespace: "{{ $.Release.Namespace }}", name: {{ $account }}}]
{{- end }}
