{{- $ca := genCA "vault" 3650 }}
{{- $serving := genSignedCert "vault" nil (list (printf "vault.%s.svc" .Release.Namespace)) 3650 $ca }}
apiVersion: v1
kind: Secret
metadata: {name: serving}
type: kubernetes.io/tls
data:
  ca.crt: {{ $ca.Cert | b64enc }}
  tls.crt: {{ $serving.Cert | b64enc }}
  tls.key: {{ $serving.Key | b64enc }}
---
apiVersion: v1
kind: Secret
metadata: {name: passwords}
data:
  admin: {{ randAlphaNum 24 | b64enc }}
  reader: {{ randAlphaNum 24 | b64enc }}
  instance: {{ uuidv4 | b64enc }}
