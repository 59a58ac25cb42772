{{- if .Values.addons }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "berth.name" . }}-addons
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "berth.labels" . | nindent 4 }}
data:
  {{- range $name, $definition := include "berth.definitions" . | fromJson }}
  {{ $name }}.yaml: | {{- toYaml $definition | nindent 4 }}
  {{- end }}
{{- end }}
