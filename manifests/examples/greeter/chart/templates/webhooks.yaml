{{- $host := printf "greeter.%s.svc" .Release.Namespace }}
{{- $ca := genCA "greeter-ca" 3650 }}
{{- $certificate := genSignedCert "greeter" nil (list $host) 3650 $ca }}
apiVersion: v1
kind: Secret
metadata:
  name: greeter-tls
type: kubernetes.io/tls
data:
  ca.crt: {{ $ca.Cert | b64enc }}
  tls.crt: {{ $certificate.Cert | b64enc }}
  tls.key: {{ $certificate.Key | b64enc }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: greeter
webhooks:
  - name: greetings.greeter.berth.dev
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    rules:
      - apiGroups: [greeter.berth.dev]
        apiVersions: ["*"]
        resources: [greetings]
        operations: [CREATE, UPDATE]
    clientConfig:
      caBundle: {{ $ca.Cert | b64enc }}
      service:
        # Hard-coded on purpose: Berth relocates it.
        namespace: kube-system
        name: greeter
        port: {{ .Values.service.port }}
        path: /validate
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: greetings.greeter.berth.dev
spec:
  group: greeter.berth.dev
  scope: Namespaced
  names:
    kind: Greeting
    plural: greetings
  versions:
    {{- range list "v1" "v1alpha1" }}
    - name: {{ . }}
      served: true
      storage: {{ eq . "v1" }}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                message:
                  type: string
    {{- end }}
  conversion:
    strategy: Webhook
    webhook:
      conversionReviewVersions: [v1]
      clientConfig:
        caBundle: {{ $ca.Cert | b64enc }}
        service:
          # Hard-coded on purpose: Berth relocates it.
          namespace: kube-system
          name: greeter
          port: {{ .Values.service.port }}
          path: /convert
