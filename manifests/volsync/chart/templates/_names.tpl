{{/* The stem of every object's name. */}}
{{- define "stem" -}}
{{- $parts := list .Release.Name -}}
{{- if not (contains .Values.nameOverride .Release.Name) }}{{ $parts = append $parts .Values.nameOverride }}{{ end -}}
{{- .Values.fullnameOverride | default (join "-" $parts) -}}
{{- end }}

{{/* One-line mappings of labels. A Deployment's selector cannot be changed, so neither can "selector". */}}
{{- define "labels" -}}
{{- dict "app.kubernetes.io/name" (.Values.nameOverride | default "volsync") "app.kubernetes.io/instance" .Release.Name | toJson -}}
{{- end }}

{{- define "selector" -}}
{{- set (include "labels" . | fromJson) "control-plane" (print (include "stem" .) "-controller") | toJson -}}
{{- end }}
