apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  labels: {{- toYaml .Values.labels | nindent 4 }}
data:
  level: {{ .Values.level }}
  cluster: {{ required "a cluster's name is needed" .Values.cluster }}
  banner: {{ tpl .Values.banner . }}
  batch: {{ quote .Values.batch }}
  outputs: {{ join "+" .Values.outputs | quote }}
  token: {{ quote .Values.token }}
