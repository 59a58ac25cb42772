{{- if .Values.manageCRDs }}
{{- range $path, $_ := .Files.Glob "generated/*.yaml" }}
{{ $.Files.Get $path }}
{{- end }}
{{- end }}
