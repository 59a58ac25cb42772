{{- $stem := include "stem" . }}
{{- $selector := include "selector" . }}
{{- $pullSecrets := list }}
{{- range .Values.imagePullSecrets }}{{ $pullSecrets = append $pullSecrets .name }}{{ end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ quote $stem }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{ $selector }}
spec:
  replicas: {{ int .Values.replicaCount }}
  selector:
    matchLabels: {{ $selector }}
  # Any change below, even to the order of the arguments, restarts an operator that Berth takes over.
  template:
    metadata:
      labels: {{ $selector }}
      annotations: {kubectl.kubernetes.io/default-container: manager}
    spec:
      containers:
        - name: manager
          image: {{ quote .Values.image.image }}
          imagePullPolicy: IfNotPresent
          command: [/manager]
          args:
            - --health-probe-bind-address=:8081
            - --metrics-bind-address=:8443
            - --leader-elect
            {{- range list "rclone" "restic" "rsync" "rsync-tls" "syncthing" }}
            - {{ printf "--%s-container-image=%s" . (index $.Values . "image") | quote }}
            {{- end }}
            - --scc-name=volsync-privileged-mover
            {{- with $pullSecrets }}
            - {{ print "--mover-image-pull-secrets=" (join "," .) | quote }}
            {{- end }}
          env:
            - name: VOLSYNC_NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
          livenessProbe: {httpGet: {path: /healthz, port: 8081}, initialDelaySeconds: 15, periodSeconds: 20}
          readinessProbe: {httpGet: {path: /readyz, port: 8081}, initialDelaySeconds: 5, periodSeconds: 10}
          resources:
            requests: {cpu: 100m, memory: 64Mi}
            limits: {cpu: "1", memory: 1Gi}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts: [{name: tempdir, mountPath: /tmp}]
      volumes: [{name: tempdir, emptyDir: {medium: Memory}}]
      {{- with .Values.imagePullSecrets }}
      imagePullSecrets: {{ toJson . }}
      {{- end }}
      serviceAccountName: {{ quote $stem }}
      terminationGracePeriodSeconds: 10
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
        {{- /* OpenShift refuses a Pod whose user is outside the namespace's range. */}}
        {{- if not (.Capabilities.APIVersions.Has "security.openshift.io/v1/SecurityContextConstraints") }}
        runAsUser: 65534
        runAsGroup: 65534
        {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ print $stem "-metrics" | quote }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{ $selector }}
spec:
  selector: {{ pick (fromJson $selector) "control-plane" | toJson }}
  ports: [{name: https, port: 8443, targetPort: 8443}]
