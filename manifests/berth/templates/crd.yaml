{{- /* Helm never upgrades a CRD in crds/, and cannot leave one out. */}}
{{- if and (.Values.hubDefinitions).enabled (dig "createCRD" true .Values.hubDefinitions) }}
{{ .Files.Get "generated/berth.dev_addondefinitions.yaml" }}
{{- end }}
