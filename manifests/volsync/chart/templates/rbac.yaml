{{- $stem := include "stem" . }}
{{- $labels := include "labels" . }}
{{- $manage := "get, list, watch, create, update, patch, delete" }}
apiVersion: v1
kind: ServiceAccount
metadata: {name: {{ quote $stem }}, namespace: {{ quote .Release.Namespace }}, labels: {{ $labels }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: {{ print $stem "-manager" | quote }}, labels: {{ $labels }}}
rules:
  # What the operator serves.
  - apiGroups: [volsync.backube]
    resources: [replicationsources, replicationsources/finalizers, replicationdestinations, replicationdestinations/finalizers]
    verbs: [{{ $manage }}]
  - {apiGroups: [volsync.backube], resources: [replicationsources/status, replicationdestinations/status], verbs: [get, update, patch]}
  - {apiGroups: ["", events.k8s.io], resources: [events], verbs: [create, update, patch]}
  # Movers, which run in the users' namespaces.
  - {apiGroups: [apps], resources: [deployments], verbs: [{{ $manage }}, deletecollection]}
  - {apiGroups: [batch], resources: [jobs], verbs: [{{ $manage }}, deletecollection]}
  - {apiGroups: [""], resources: [secrets, serviceaccounts, services], verbs: [{{ $manage }}]}
  - {apiGroups: [rbac.authorization.k8s.io], resources: [roles, rolebindings], verbs: [{{ $manage }}]}
  - {apiGroups: [""], resources: [configmaps, namespaces, nodes, pods, pods/log], verbs: [get, list, watch]}
  # Storage.
  - {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [{{ $manage }}, deletecollection]}
  - {apiGroups: [""], resources: [persistentvolumeclaims/finalizers], verbs: [{{ $manage }}]}
  - {apiGroups: [""], resources: [persistentvolumes], verbs: [get, list, watch, patch]}
  - {apiGroups: [snapshot.storage.k8s.io], resources: [volumesnapshots], verbs: [{{ $manage }}, deletecollection]}
  - {apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: [get, list, watch]}
  - {apiGroups: [populator.storage.k8s.io], resources: [volumepopulators], verbs: [get, list, watch, create, update, patch]}
  # OpenShift.
  - {apiGroups: [config.openshift.io], resources: [apiservers], verbs: [get, list, watch]}
  - {apiGroups: [security.openshift.io], resources: [securitycontextconstraints], verbs: [get, list, watch, create, update, patch]}
  - {apiGroups: [security.openshift.io], resources: [securitycontextconstraints], resourceNames: [volsync-privileged-mover], verbs: [use]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: {{ print $stem "-metrics-auth-role" | quote }}, labels: {{ $labels }}}
rules:
  - {apiGroups: [authentication.k8s.io], resources: [tokenreviews], verbs: [create]}
  - {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: {{ print $stem "-metrics-reader" | quote }}, labels: {{ $labels }}}
rules:
  - {nonResourceURLs: [/metrics], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: {{ print $stem "-leader-election" | quote }}, namespace: {{ quote .Release.Namespace }}, labels: {{ $labels }}}
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [{{ $manage }}]}
  - {apiGroups: [""], resources: [configmaps], verbs: [{{ $manage }}]}
  - {apiGroups: [""], resources: [events], verbs: [create, patch]}
{{- range list
  (dict "kind" "ClusterRole" "role" "manager" "binding" "manager")
  (dict "kind" "ClusterRole" "role" "metrics-auth-role" "binding" "metrics-auth-rolebinding")
  (dict "kind" "Role" "role" "leader-election" "binding" "leader-election") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ .kind }}Binding
metadata:
  name: {{ print $stem "-" .binding | quote }}
  {{- if eq .kind "Role" }}
  namespace: {{ quote $.Release.Namespace }}
  {{- end }}
  labels: {{ $labels }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ .kind }}, name: {{ print $stem "-" .role | quote }}}
subjects: [{kind: ServiceAccount, name: {{ quote $stem }}, namespace: {{ quote $.Release.Namespace }}}]
{{- end }}
