{{- range $name, $events := dict "install" "post-install" "both" "pre-install,pre-upgrade" "upgrade" "post-upgrade" "delete" "pre-delete" "test" "test" }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: on-{{ $name }}
  annotations:
    helm.sh/hook: {{ $events }}
    helm.sh/hook-delete-policy: hook-succeeded
spec:
  ttlSecondsAfterFinished: 0
  template:
    metadata:
      labels:
        hook: {{ $name }}
    spec:
      restartPolicy: Never
      containers: [{name: main, image: registry.test/ledger:1}]
{{- end }}
