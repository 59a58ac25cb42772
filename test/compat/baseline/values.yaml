addons: {}
affinity: {}
extraArgs: []
extraEnv: []
extraVolumeMounts: []
extraVolumes: []
helmCredentialsSecret: ""
image:
  digest: ""
  pullPolicy: IfNotPresent
  repository: ghcr.io/berth-addon/berth
  tag: ""
imagePullSecrets: []
kubeAPI:
  burst: 0
  qps: 0
leaderElection:
  id: ""
  leaseDuration: ""
  namespace: ""
  renewDeadline: ""
  retryPeriod: ""
logLevel: info
metrics:
  enabled: false
  port: 8443
  prometheusRule:
    enabled: false
    labels: {}
  readers: []
  serviceMonitor:
    enabled: false
    endpoint: {}
    labels: {}
nodeSelector: {}
podAnnotations: {}
podLabels: {}
priorityClassName: ""
replicas: 1
resources:
  requests:
    cpu: 50m
    memory: 128Mi
sweepImage: ""
tolerations: []
viewers: []
volsync:
  chartsDir: ""
  clusterManagementAddOn:
    annotations: {}
    create: true
    defaultConfig: {}
    installStrategy: {}
  enabled: true
workers: 0
