apiVersion: v1
kind: Service
metadata:
  name: greeter
spec:
  {{- if .Values.service.externalName }}
  type: ExternalName
  externalName: {{ .Values.service.externalName | quote }}
  {{- else }}
  selector:
    app.kubernetes.io/name: greeter
  {{- end }}
  ports:
    - name: webhook
      port: {{ .Values.service.port }}
      targetPort: webhook
