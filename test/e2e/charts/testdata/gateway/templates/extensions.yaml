{{- define "webhooks" }}
webhooks:
  - name: routes.gateway.test
    admissionReviewVersions: [v1]
    sideEffects: None
    rules: [{apiGroups: [gateway.test], apiVersions: [v1], resources: [routes], operations: [CREATE]}]
    clientConfig:
      caBundle: Cg==
      service: {namespace: {{ .Release.Namespace }}, name: gateway}
{{- end }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: gateway-checks}
{{- include "webhooks" . }}
{{- if semverCompare "<2" .Chart.Version }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: gateway-defaults}
{{- include "webhooks" . }}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.traffic.gateway.test}
spec:
  group: traffic.gateway.test
  version: v1
  groupPriorityMinimum: 100
  versionPriority: 100
  service: {namespace: {{ .Release.Namespace }}, name: gateway}
{{- end }}
