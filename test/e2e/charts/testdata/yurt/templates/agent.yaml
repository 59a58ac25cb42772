apiVersion: apps/v1
kind: Deployment
metadata: {name: yurt-manager}
spec:
  selector: {matchLabels: {app: yurt-manager}}
  template:
    metadata: {labels: {app: yurt-manager}}
    spec:
      containers: [{name: main, image: registry.test/yurt-manager:1}]
---
apiVersion: v1
kind: Secret
metadata: {name: yurt-manager-webhook-certs}
---
# Its Service does not exist, so a request fails exactly if the webhook is asked about it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: yurt-manager-validating-webhook-configuration}
webhooks:
  - name: validate.core.v1.node.openyurt.io
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig: {service: {namespace: "{{ .Release.Namespace }}", name: absent}}
    objectSelector: {matchLabels: {example.test/probe: "true"}}
    rules: [{apiGroups: [""], apiVersions: [v1], resources: [nodes], operations: [UPDATE]}]
