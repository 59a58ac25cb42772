{{/* The name of the manager's objects. It leaves room for a suffix in a Service's 63 characters. */}}
{{- define "berth.name" -}}
{{- ternary .Release.Name (print .Release.Name "-berth") (contains "berth" .Release.Name) | trunc 55 | trimSuffix "-" -}}
{{- end }}

{{- define "berth.selector" -}}
app.kubernetes.io/name: berth
app.kubernetes.io/instance: {{ quote .Release.Name }}
{{- end }}

{{- define "berth.labels" -}}
{{ include "berth.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | replace "+" "_" | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "berth.image" -}}
{{- with .Values.image -}}
{{ .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.AppVersion }}{{ end }}
{{- end -}}
{{- end }}

{{- define "berth.lease" -}}
{{- .Values.leaderElection.id | default (ternary "volsync-addon-controller-lock" (print (include "berth.name" .) "-lock") .Values.volsync.enabled) -}}
{{- end }}

{{/* A mapping from the name of each further addon to its whole definition. */}}
{{- define "berth.definitions" -}}
{{- $all := dict }}
{{- range $name, $addon := .Values.addons }}
  {{- $given := $addon.definition }}
  {{- if kindIs "string" $given }}
    {{- $given = fromYaml $given }}
    {{- with $given.Error }}{{ fail (printf "addons.%s.definition is not a YAML mapping: %s" $name .) }}{{ end }}
  {{- end }}
  {{- $definition := merge (deepCopy $given) (dict "apiVersion" "berth.dev/v1alpha1" "kind" "AddonDefinition" "name" $name) }}
  {{- if ne (toString $definition.name) $name }}
    {{- fail (printf "addons.%s.definition is named %v: rename one to match the other" $name $definition.name) }}
  {{- end }}
  {{- if not (kindIs "map" $definition.source) }}{{ fail (printf "addons.%s.definition needs a source, with a chart or manifests in it" $name) }}{{ end }}
  {{- /* The manager would exit at its start, and so serve no addon at all. */}}
  {{- $path := $definition.source.chart | default $definition.source.manifests | default "" | toString }}
  {{- if not (or $definition.source.repository (hasPrefix "oci://" $path) (hasPrefix "/" $path)) }}
    {{- fail (printf "addons.%s.definition has the source %q, which the manager's Pod cannot reach: use a Helm repository, an oci:// reference, or an absolute path in one of extraVolumes" $name $path) }}
  {{- end }}
  {{- if and (eq $name "volsync") $.Values.volsync.enabled }}
    {{- fail "addons.volsync has the built-in addon's name: rename it or set volsync.enabled=false" }}
  {{- end }}
  {{- $_ := set $all $name $definition }}
{{- end }}
{{- toJson $all }}
{{- end }}
