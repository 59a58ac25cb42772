{{- if .Values.metrics.prometheusRule.enabled }}
{{- $ours := printf `job="%s-metrics",namespace="%s"` (include "berth.name" .) .Release.Namespace }}
{{- $addon := "{{ $labels.addon }}" }}
{{- $value := "{{ $value }}" }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "berth.name" . }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- merge (include "berth.labels" . | fromYaml) .Values.metrics.prometheusRule.labels | toYaml | nindent 4 }}
spec:
  groups:
    - name: berth
      rules:
        - alert: BerthDown
          expr: absent(up{ {{- $ours -}} } == 1)
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: No replica of Berth answers.
            description: Agents keep running, but no install, move or cleanup advances. Check the manager's Pods.
        - alert: BerthAddonDegraded
          expr: max by (addon, reason) (berth_installs{ {{- $ours -}} ,state="Degraded"}) > 0
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: An addon is degraded.
            description: "{{ $addon }} is degraded on {{ $value }} clusters ({{ "{{ $labels.reason }}" }}). Run berth status --problems --addon {{ $addon }}."
        - alert: BerthTransitionStuck
          expr: max by (addon) (berth_oldest_transition_seconds{ {{- $ours -}} }) > 3600
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: An install, upgrade, move, takeover or cleanup has not finished in an hour.
            description: "{{ $addon }} waits for a cluster, which may be offline. Run berth status."
        - alert: BerthNamespaceUnprotected
          expr: max by (addon) (berth_unprotected_namespaces{ {{- $ours -}} }) > 0
          for: 30m
          labels: {severity: warning}
          annotations:
            summary: A takeover has not yet protected an inherited namespace.
            description: "On {{ $value }} clusters, losing the works of {{ $addon }} would delete its namespace. Do not restore or replace the hub. Run berth status."
        - alert: BerthRenderErrors
          expr: sum by (addon) (increase(berth_render_errors_total{ {{- $ours -}} }[15m])) > 0
          labels: {severity: info}
          annotations:
            summary: An addon's chart failed to render.
            description: "{{ $addon }} keeps its last good agent. Run berth status --problems --addon {{ $addon }}."
{{- end }}
