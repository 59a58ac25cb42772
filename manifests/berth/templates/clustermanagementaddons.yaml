{{- $definitions := include "berth.definitions" . | fromJson }}
{{- $addons := deepCopy .Values.addons }}
{{- if .Values.volsync.enabled }}
  {{- $_ := set $addons "volsync" .Values.volsync }}
  {{- $_ := set $definitions "volsync" (dict "displayName" "VolSync" "description" "Replicates persistent volumes between clusters and to off-site storage.") }}
{{- end }}
{{- range $name, $definition := $definitions }}
{{- $settings := (get $addons $name).clusterManagementAddOn | default dict }}
{{- if dig "create" true $settings }}
---
# v1beta1 cannot say that a type of config is supported without also naming a default.
apiVersion: addon.open-cluster-management.io/v1alpha1
kind: ClusterManagementAddOn
metadata:
  name: {{ quote $name }}
  labels: {{- include "berth.labels" $ | nindent 4 }}
  # It owns every ManagedClusterAddOn, so deleting it would uninstall the addon from the whole fleet.
  annotations: {{- merge (dict "helm.sh/resource-policy" "keep") ($settings.annotations | default dict) | toYaml | nindent 4 }}
spec:
  addOnMeta:
    displayName: {{ $definition.displayName | default $name | toString | toJson }}
    {{- with $definition.description }}
    description: {{ toString . | toJson }}
    {{- end }}
  supportedConfigs:
    - group: addon.open-cluster-management.io
      resource: addondeploymentconfigs
      {{- with $settings.defaultConfig }}
      defaultConfig:
        name: {{ quote .name }}
        namespace: {{ .namespace | default $.Release.Namespace | quote }}
      {{- end }}
  installStrategy: {{- $settings.installStrategy | default (dict "type" "Manual") | toYaml | nindent 4 }}
{{- end }}
{{- end }}
