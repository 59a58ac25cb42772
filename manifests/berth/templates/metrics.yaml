{{- if .Values.metrics.enabled }}
apiVersion: v1
kind: Service
metadata:
  name: {{ include "berth.name" . }}-metrics
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "berth.labels" . | nindent 4 }}
spec:
  selector: {{- include "berth.selector" . | nindent 4 }}
  ports:
    - {name: metrics, port: {{ int .Values.metrics.port }}, targetPort: metrics}
{{- end }}
{{- with .Values.metrics.serviceMonitor }}
{{- if .enabled }}
{{- /* The manager's certificate is self-signed, and made anew at each start. */}}
{{- $endpoint := dict "port" "metrics" "scheme" "https" "tlsConfig" (dict "insecureSkipVerify" true) }}
{{- if not .endpoint.authorization }}
{{- $_ := set $endpoint "bearerTokenFile" "/var/run/secrets/kubernetes.io/serviceaccount/token" }}
{{- end }}
{{- range $field, $value := .endpoint }}{{ $_ := set $endpoint $field $value }}{{ end }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "berth.name" $ }}
  namespace: {{ quote $.Release.Namespace }}
  labels: {{- merge (include "berth.labels" $ | fromYaml) .labels | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "berth.selector" $ | nindent 6 }}
  endpoints: {{- list $endpoint | toYaml | nindent 4 }}
{{- end }}
{{- end }}
