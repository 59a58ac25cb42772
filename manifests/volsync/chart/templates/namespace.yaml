{{- /* Berth adds this file to VolSync's own charts too, so it must not use a named template. */ -}}
{{- if .Values.imagePullSecrets }}
apiVersion: v1
kind: Namespace
metadata:
  name: {{ quote .Release.Namespace }}
  labels:
    # Without it the klusterlet does not copy the pull secret here.
    addon.open-cluster-management.io/namespace: "true"
{{- end }}
