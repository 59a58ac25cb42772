{{- range $name, $events := dict "seed" "post-install" "migrate" "pre-install,pre-upgrade" "verify" "post-upgrade" "erase" "pre-delete" }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $name }}
  annotations:
    helm.sh/hook: {{ $events }}
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{name: main, image: registry.test/vault:1}]
{{- end }}
