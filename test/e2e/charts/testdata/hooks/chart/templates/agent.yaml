apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data:
  schema: {{ .Values.schema | quote }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: ledger}
spec:
  selector: {matchLabels: {app: ledger}}
  template:
    metadata: {labels: {app: ledger}}
    spec:
      containers: [{name: main, image: registry.test/ledger:1}]
