{{- with .Values.registration }}
{{- if .enabled }}
{{- $manager := list (dict "kind" "ServiceAccount" "name" (include "berth.name" $) "namespace" $.Release.Namespace) }}
{{- $certificates := list "certificates.k8s.io" }}
{{- $rbac := list "rbac.authorization.k8s.io" }}
{{- $writeBindings := dict "apiGroups" $rbac "resources" (list "rolebindings") "verbs" (list "get" "create" "update" "delete") }}
{{- $signers := list }}
{{- /* The rules of each namespace. */}}
{{- $local := dict }}
{{- range .signers }}
  {{- $signers = append $signers .name }}
  {{- with .ca }}
    {{- $namespace := .namespace | default $.Release.Namespace }}
    {{- $rule := dict "apiGroups" (list "") "resources" (list "secrets") "resourceNames" (list .name) "verbs" (list "get") }}
    {{- $_ := set $local $namespace (append (get $local $namespace | default list) $rule) }}
  {{- end }}
{{- end }}
{{- range .roles }}
  {{- $rule := dict "apiGroups" $rbac "resources" (list "roles") "resourceNames" (list .name) "verbs" (list "get" "bind") }}
  {{- $_ := set $local .namespace (concat (get $local .namespace | default list) (list $rule $writeBindings)) }}
{{- end }}
{{- $rules := list
  (dict "apiGroups" $certificates "resources" (list "certificatesigningrequests") "verbs" (list "list" "watch"))
  (dict "apiGroups" $certificates "resources" (list "certificatesigningrequests/approval") "verbs" (list "update"))
  (dict "apiGroups" $certificates "resources" (list "signers") "resourceNames" (list "kubernetes.io/kube-apiserver-client") "verbs" (list "approve"))
  (dict "apiGroups" $rbac "resources" (list "rolebindings") "verbs" (list "list" "watch")) }}
{{- /* An empty resourceNames would mean every name. */}}
{{- with $signers }}
  {{- $rules = concat $rules (list
    (dict "apiGroups" $certificates "resources" (list "certificatesigningrequests/status") "verbs" (list "update"))
    (dict "apiGroups" $certificates "resources" (list "signers") "resourceNames" . "verbs" (list "approve" "sign"))) }}
{{- end }}
{{- with .clusterRoles }}
  {{- $rules = concat $rules (list $writeBindings (dict "apiGroups" $rbac "resources" (list "clusterroles") "resourceNames" . "verbs" (list "get" "bind"))) }}
{{- end }}
{{- include "berth.role" (dict "root" $ "suffix" "registration" "subjects" $manager "rules" (toYaml $rules)) }}
{{- range $namespace, $rules := $local }}
{{- include "berth.role" (dict "root" $ "suffix" "registration" "subjects" $manager "rules" (uniq $rules | toYaml) "namespace" $namespace) }}
{{- end }}
{{- else if or .clusterRoles .roles .signers }}
{{- fail "registration.clusterRoles, roles and signers need registration.enabled=true" }}
{{- end }}
{{- end }}
