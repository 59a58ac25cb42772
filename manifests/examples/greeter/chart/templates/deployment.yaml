apiVersion: v1
kind: ServiceAccount
metadata:
  name: greeter
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: greeter
spec:
  replicas: {{ .Values.replicaCount }}
  selector:
    matchLabels:
      app.kubernetes.io/name: greeter
  template:
    metadata:
      labels:
        app.kubernetes.io/name: greeter
    spec:
      serviceAccountName: greeter
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: greeter
          image: {{ .Values.image | quote }}
          ports:
            - name: webhook
              containerPort: 9443
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: tls
              mountPath: /tls
              readOnly: true
      volumes:
        - name: tls
          secret:
            secretName: greeter-tls
