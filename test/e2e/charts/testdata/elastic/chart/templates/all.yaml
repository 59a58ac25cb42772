{{- /* The second edition drops a variable, changes the pull secret and drops automount. The third has no pull secret. */}}
{{- $edition := .Values.edition }}
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {edition: {{ $edition }}}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: elastic}
{{- if eq $edition "first" }}
automountServiceAccountToken: false
{{- end }}
{{- if ne $edition "third" }}
imagePullSecrets: [{name: {{ $edition }}}]
{{- end }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: elastic}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: elastic}
  maxReplicas: 5
{{- range list "elastic" "fixed" "patched" "sloppy" }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ . }}}
spec:
  {{- if ne . "sloppy" }}
  replicas: 2
  {{- end }}
  selector: {matchLabels: {app: {{ . }}}}
  template:
    metadata: {labels: {app: {{ . }}}, annotations: null}
    spec:
      containers:
        - name: agent
          image: registry.test/elastic:1
          env:
            - {name: PROMPT, value: "<&>"}
            {{- if eq . "sloppy" }}
            - {name: PROMPT, value: twice}
            {{- else if eq $edition "first" }}
            - {name: DEBUG, value: "true"}
            {{- end }}
{{- end }}
