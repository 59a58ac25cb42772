{{- $name := include "berth.name" . }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "berth.labels" . | nindent 4 }}
spec:
  replicas: {{ int .Values.replicas }}
  selector:
    matchLabels: {{- include "berth.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "berth.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      # The manager reads definitions once, so a change to one must restart it.
      annotations: {{- merge (dict "berth.dev/definitions" (include "berth.definitions" . | sha256sum)) .Values.podAnnotations | toYaml | nindent 8 }}
    spec:
      serviceAccountName: {{ $name }}
      # There is no runAsUser: the image has a numeric user, and OpenShift assigns its own.
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: manager
          image: {{ include "berth.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - controller
            {{- if .Values.volsync.enabled }}
            - --addon=volsync
            {{- end }}
            {{- range $addon, $_ := .Values.addons }}
            - --addon=/etc/berth/addons/{{ $addon }}.yaml
            {{- end }}
            {{- if not (or .Values.volsync.enabled .Values.addons) }}
            - --addon=
            {{- end }}
            {{- range (.Values.hubDefinitions).credentialsFor }}
            - {{ printf "--definition-credentials-for=%s" . | quote }}
            {{- end }}
            {{- range $flag, $value := dict
              "charts-dir" .Values.volsync.chartsDir
              "sweep-image" .Values.sweepImage
              "workers" (int .Values.workers)
              "kube-api-qps" (int .Values.kubeAPI.qps)
              "kube-api-burst" (int .Values.kubeAPI.burst)
              "health-probe-bind-address" ":8081"
              "metrics-bind-address" (and .Values.metrics.enabled (print ":" (int .Values.metrics.port)))
              "leader-election-id" (include "berth.lease" .)
              "leader-election-namespace" .Values.leaderElection.namespace
              "leader-election-lease-duration" .Values.leaderElection.leaseDuration
              "leader-election-renew-deadline" .Values.leaderElection.renewDeadline
              "leader-election-retry-period" .Values.leaderElection.retryPeriod
              "zap-log-level" .Values.logLevel }}
            {{- if $value }}
            - {{ printf "--%s=%v" $flag $value | quote }}
            {{- end }}
            {{- end }}
            {{- range (.Values.cleanup).leftovers }}
            - {{ printf "--cleanup-leftover=%s/%s/%s" (.group | default "") .kind .name | quote }}
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            - name: POD_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: POD_NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
            # Helm's cache goes below it, and the root file system is read-only.
            - {name: HOME, value: /tmp}
            {{- if .Values.helmCredentialsSecret }}
            - {name: HELM_REGISTRY_CONFIG, value: /etc/berth/helm/.dockerconfigjson}
            - {name: HELM_REPOSITORY_CONFIG, value: /etc/berth/helm/repositories.yaml}
            {{- end }}
            {{- with .Values.extraEnv }}{{ toYaml . | nindent 12 }}{{ end }}
          ports:
            - {name: health, containerPort: 8081}
            {{- if .Values.metrics.enabled }}
            - {name: metrics, containerPort: {{ int .Values.metrics.port }}}
            {{- end }}
          # Listing a large fleet can take longer than the liveness probe allows.
          startupProbe:
            httpGet: {path: /healthz, port: health}
            periodSeconds: 5
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            periodSeconds: 20
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            timeoutSeconds: 5
          resources: {{- .Values.resources | default dict | toYaml | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            {{- if .Values.addons }}
            - {name: addons, mountPath: /etc/berth/addons, readOnly: true}
            {{- end }}
            {{- if .Values.helmCredentialsSecret }}
            - {name: helm-credentials, mountPath: /etc/berth/helm, readOnly: true}
            {{- end }}
            {{- with .Values.extraVolumeMounts }}{{ toYaml . | nindent 12 }}{{ end }}
      volumes:
        - {name: tmp, emptyDir: {}}
        {{- if .Values.addons }}
        - {name: addons, configMap: {name: {{ $name }}-addons}}
        {{- end }}
        {{- with .Values.helmCredentialsSecret }}
        - {name: helm-credentials, secret: {secretName: {{ quote . }}}}
        {{- end }}
        {{- with .Values.extraVolumes }}{{ toYaml . | nindent 8 }}{{ end }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "berth.selector" . | nindent 14 }}
      {{- range $field, $value := pick .Values "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
      {{- if $value }}
      {{ $field }}: {{- toYaml $value | nindent 8 }}
      {{- end }}
      {{- end }}
{{- if gt (int .Values.replicas) 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $name }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "berth.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "berth.selector" . | nindent 6 }}
{{- end }}
