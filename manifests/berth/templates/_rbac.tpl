{{/*
A role and, if it has subjects, its binding. It takes a mapping of root, suffix, rules (YAML text)
and subjects. With a namespace too it makes a Role, and otherwise a ClusterRole.
*/}}
{{- define "berth.role" }}
{{- $kind := empty .namespace | ternary "ClusterRole" "Role" }}
{{- $metadata := dict "name" (print (include "berth.name" .root) "-" .suffix) "labels" (include "berth.labels" .root | fromYaml) }}
{{- with .namespace }}{{ $_ := set $metadata "namespace" . }}{{ end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata: {{- toYaml $metadata | nindent 2 }}
rules: {{- trim .rules | nindent 2 }}
{{- with .subjects }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata: {{- toYaml $metadata | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ $metadata.name }}
subjects: {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{- define "berth.rules.manager" }}
- apiGroups: [work.open-cluster-management.io]
  resources: [manifestworks]
  verbs: [get, list, watch, create, update, patch, delete]
# The executor of read-only works. No namespace can have this name, so nobody can create the account.
- apiGroups: [work.open-cluster-management.io]
  resources: [manifestworks]
  resourceNames: ["system:serviceaccount:berth.invalid:nobody"]
  verbs: [execute-as]
- apiGroups: [addon.open-cluster-management.io]
  resources: [managedclusteraddons]
  verbs: [get, list, watch, create, update]
- apiGroups: [addon.open-cluster-management.io]
  resources: [managedclusteraddons/status, clustermanagementaddons/status]
  verbs: [update, patch]
- apiGroups: [addon.open-cluster-management.io]
  resources: [clustermanagementaddons, addondeploymentconfigs]
  verbs: [get, list, watch]
- apiGroups: [cluster.open-cluster-management.io]
  resources: [managedclusters]
  verbs: [get, list, watch]
- apiGroups: [""]
  resources: [events]
  verbs: [create, patch]
{{- if (.Values.hubDefinitions).enabled }}
- apiGroups: [berth.dev]
  resources: [addondefinitions]
  verbs: [get, list, watch]
- apiGroups: [berth.dev]
  resources: [addondefinitions/status]
  verbs: [patch]
# They say whose last good revision a cluster gets.
- apiGroups: [cluster.open-cluster-management.io]
  resources: [placementdecisions]
  verbs: [list, watch]
{{- end }}
# Other managers list their addons on their leases.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [list]
{{- if (.Values.valuesFrom).clusterConfigMaps }}
- apiGroups: [""]
  resources: [configmaps]
  verbs: [list, watch]
{{- end }}
{{- if (.Values.valuesFrom).clusterSecrets }}
- apiGroups: [""]
  resources: [secrets]
  verbs: [list, watch]
{{- end }}
{{- if .Values.metrics.enabled }}
- apiGroups: [authentication.k8s.io]
  resources: [tokenreviews]
  verbs: [create]
- apiGroups: [authorization.k8s.io]
  resources: [subjectaccessreviews]
  verbs: [create]
{{- end }}
{{- end }}

{{- define "berth.rules.manager-local" }}
# ACM's image manifests, and values.
- apiGroups: [""]
  resources: [configmaps]
  verbs: [list, watch]
{{- if (.Values.valuesFrom).managerSecrets }}
- apiGroups: [""]
  resources: [secrets]
  verbs: [list, watch]
{{- end }}
# Its own Pod, whose image the cleanup Job uses.
- apiGroups: [""]
  resources: [pods]
  verbs: [get]
{{- if (.Values.hubDefinitions).enabled }}
# The revisions of AddonDefinitions. RBAC cannot limit this by label.
- apiGroups: [""]
  resources: [secrets]
  verbs: [get, list, watch, create, delete, deletecollection]
{{- end }}
{{- end }}

{{- define "berth.rules.lease" }}
# RBAC cannot limit create by name.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [{{ include "berth.lease" . | quote }}]
  verbs: [get, update]
{{- end }}

{{- define "berth.rules.viewer" }}
- apiGroups: [work.open-cluster-management.io]
  resources: [manifestworks]
  verbs: [get, list, watch]
- apiGroups: [addon.open-cluster-management.io]
  resources: [managedclusteraddons, clustermanagementaddons, addondeploymentconfigs]
  verbs: [get, list, watch]
- apiGroups: [cluster.open-cluster-management.io]
  resources: [managedclusters]
  verbs: [get, list, watch]
{{- if (.Values.hubDefinitions).enabled }}
- apiGroups: [berth.dev]
  resources: [addondefinitions]
  verbs: [get, list, watch]
{{- end }}
# Without them, `berth status` cannot tell that no manager serves an addon.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [list]
# Without them, `berth plan` cannot tell which clusters a Placement selects.
- apiGroups: [cluster.open-cluster-management.io]
  resources: [placements, placementdecisions, managedclustersets, managedclustersetbindings]
  verbs: [list]
{{- end }}

{{- define "berth.rules.viewer-local" }}
# Without ACM's image manifests, `berth plan` would predict the wrong image.
- apiGroups: [""]
  resources: [configmaps]
  verbs: [list, watch]
{{- end }}

{{- define "berth.rules.metrics-reader" }}
- nonResourceURLs: [/metrics]
  verbs: [get]
{{- end }}
