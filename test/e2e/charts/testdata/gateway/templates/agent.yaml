apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data:
  version: {{ .Chart.Version | quote }}
  greeting: {{ .Values.greeting | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: peers}
data:
  leader: none
---
apiVersion: v1
kind: Secret
metadata: {name: certificate}
data: {}
---
# Without a selector it has no endpoints, so the API server calls nobody.
apiVersion: v1
kind: Service
metadata: {name: gateway}
spec:
  ports: [{port: 443}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: gateway}
spec:
  selector: {matchLabels: {app: gateway}}
  template:
    metadata: {labels: {app: gateway}}
    spec:
      containers: [{name: main, image: registry.test/gateway:1}]
