{{- /* With no --addon the manager would serve VolSync, which is the opposite of what was asked. */}}
{{- if not (or .Values.volsync.enabled .Values.addons (.Values.hubDefinitions).enabled) }}
{{- fail "there is no addon to serve: set volsync.enabled=true or hubDefinitions.enabled=true, or add one under addons" }}
{{- end }}
{{- with .Values.metrics }}
{{- if and (or .serviceMonitor.enabled .prometheusRule.enabled) (not .enabled) }}
{{- fail "metrics.serviceMonitor and metrics.prometheusRule need metrics.enabled=true" }}
{{- end }}
{{- end }}
