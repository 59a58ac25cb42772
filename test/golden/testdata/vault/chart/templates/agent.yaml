apiVersion: v1
kind: Namespace
metadata:
  name: {{ .Release.Namespace }}
  labels: {tier: storage}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data:
  schema: {{ .Values.schema | quote }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: vault}
spec:
  selector: {matchLabels: {app: vault}}
  template:
    metadata:
      labels: {app: vault}
      annotations:
        checksum/secrets: {{ include (print .Template.BasePath "/secrets.yaml") . | sha256sum }}
    spec:
      containers: [{name: main, image: registry.test/vault:1}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: vault}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: vault}
spec:
  selector: {matchLabels: {app: vault}}
{{- if .Values.volume }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
{{- end }}
