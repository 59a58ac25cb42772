image:
  # No image has been published. Build one with `make image` and name it here.
  repository: ghcr.io/berth-addon/berth
  # Empty means the chart's appVersion.
  tag: ""
  # sha256:..., used instead of the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# The image of the cleanup Job, which managed clusters pull. Empty means the manager's own.
sweepImage: ""

cleanup:
  # What your platform puts in every namespace, and so keeps none. As a definition's cleanup.leftovers,
  # for all addons: [{kind: ConfigMap, name: corporate-ca}, {group: networking.k8s.io, kind: NetworkPolicy, name: default-*}].
  leftovers: []

# One replica works at a time. A second takes over when the first fails.
replicas: 1

volsync:
  enabled: true
  # A folder of VolSync's own charts, as <key>/volsync, to use instead of the built-in one.
  # Mount it with extraVolumes.
  chartsDir: ""
  # It is kept by `helm uninstall`, because deleting it uninstalls the addon from every cluster.
  clusterManagementAddOn:
    # false leaves it to someone else, such as ACM.
    create: true
    annotations: {}
    # The AddOnDeploymentConfig of clusters that have none of their own: {name: ..., namespace: ...}.
    # The namespace defaults to the release's.
    defaultConfig: {}
    # As in the ClusterManagementAddOn's spec. Empty means Manual.
    installStrategy: {}

# Further addons, by name. `definition` is an addon definition, either inline or as text
# (--set-file addons.NAME.definition=addon.yaml). Its source must be remote, or an absolute path
# in one of extraVolumes. `clusterManagementAddOn` is optional and as above.
#
#   addons:
#     metrics-server:
#       definition:
#         source:
#           repository: https://kubernetes-sigs.github.io/metrics-server
#           chart: metrics-server
#           version: 3.13.0
#         namespace:
#           default: metrics
addons: {}

# Addons as AddonDefinition objects on the hub. This lets the manager read, create and delete the Secrets
# of the release's namespace, where it stores their charts. Enable it in one release per hub.
hubDefinitions:
  enabled: false
  # The CRD is kept by `helm uninstall`. false leaves it to someone else.
  createCRD: true
  # URLs at and below which a definition's chart is downloaded with helmCredentialsSecret, such as
  # oci://registry.example.com/charts. Whoever may write a definition can then install those charts.
  credentialsFor: []

# A Secret in the release's namespace for private chart sources. The key .dockerconfigjson serves
# OCI registries, and the key repositories.yaml serves Helm repositories.
helmCredentialsSecret: ""

# The manager's rights for addons whose agents call the hub. It can bind and sign only what is named here.
registration:
  # Lets it approve the agents' requests for client certificates.
  enabled: false
  # Names of ClusterRoles.
  clusterRoles: []
  # [{namespace: shared, name: reader}]
  roles: []
  # [{name: example.com/agents, ca: {name: agents-ca}}]. The CA's namespace defaults to the release's.
  signers: []

# What a definition's valuesFrom may read besides the ConfigMaps of the release's namespace. The manager asks only for objects
# with the label berth.dev/values=true, but RBAC cannot say so: the last two are rights on all such objects of the hub.
valuesFrom:
  managerSecrets: false
  clusterConfigMaps: false
  clusterSecrets: false

# 0 leaves the manager's default.
workers: 0
kubeAPI:
  qps: 0
  burst: 0

leaderElection:
  # The Lease's name. Empty means volsync-addon-controller-lock when VolSync is enabled, so that
  # Berth and volsync-addon-controller exclude each other, and otherwise one of this release's own.
  id: ""
  # The Lease's namespace. Empty means the release's.
  namespace: ""
  # Durations such as 30s. Empty leaves the manager's default.
  leaseDuration: ""
  renewDeadline: ""
  retryPeriod: ""

# debug, info or error.
logLevel: info

metrics:
  # Serves HTTPS to callers whose token may get /metrics.
  enabled: false
  port: 8443
  # RBAC subjects that get that right, such as Prometheus's ServiceAccount.
  readers: []
  serviceMonitor:
    enabled: false
    labels: {}
    # Merged over the scrape endpoint. `authorization` here replaces Prometheus's own token.
    endpoint: {}
  prometheusRule:
    enabled: false
    labels: {}

# RBAC subjects that may run `berth status` and `berth plan`. They can read every ManifestWork,
# and so the Secrets in them.
viewers: []

resources:
  # There is no memory limit, because use grows with the fleet.
  requests:
    cpu: 50m
    memory: 128Mi

podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""

extraArgs: []
extraEnv: []
extraVolumes: []
extraVolumeMounts: []
