apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  selector:
    matchLabels: {app: {{ .Release.Name | quote }}}
  template:
    metadata:
      labels: {app: {{ .Release.Name | quote }}}
    spec:
      containers:
      - name: reporter
        image: {{ .Values.image | quote }}
        command: [sh, -c, 'while true; do echo "Reporting from $REGION"; sleep 60; done']
        env:
        - {name: REGION, value: {{ .Values.region | quote }}}
