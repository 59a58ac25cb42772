apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "berth.name" . }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "berth.labels" . | nindent 4 }}
{{- $here := .Release.Namespace }}
{{- $manager := list (dict "kind" "ServiceAccount" "name" (include "berth.name" .) "namespace" $here) }}
{{- $roles := list
  (dict "suffix" "manager" "subjects" $manager)
  (dict "suffix" "manager-local" "subjects" $manager "namespace" $here)
  (dict "suffix" "lease" "subjects" $manager "namespace" (.Values.leaderElection.namespace | default $here))
  (dict "suffix" "viewer" "subjects" .Values.viewers)
  (dict "suffix" "viewer-local" "subjects" .Values.viewers "namespace" $here) }}
{{- if .Values.metrics.enabled }}
{{- $roles = append $roles (dict "suffix" "metrics-reader" "subjects" .Values.metrics.readers) }}
{{- end }}
{{- range $roles }}
{{- $_ := set . "root" $ }}
{{- $_ := set . "rules" (include (print "berth.rules." .suffix) $) }}
{{- include "berth.role" . }}
{{- end }}
