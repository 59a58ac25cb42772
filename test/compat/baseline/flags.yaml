berth:
  context:
    type: string
  kubeconfig:
    type: string
berth check:
  context:
    type: string
  kubeconfig:
    type: string
  output:
    formats:
    - json
    - yaml
    shorthand: o
    type: format
  strict:
    bare: "true"
    default: "false"
    type: bool
berth completion:
  context:
    type: string
  kubeconfig:
    type: string
berth completion bash:
  context:
    type: string
  kubeconfig:
    type: string
  no-descriptions:
    bare: "true"
    default: "false"
    type: bool
berth completion fish:
  context:
    type: string
  kubeconfig:
    type: string
  no-descriptions:
    bare: "true"
    default: "false"
    type: bool
berth completion powershell:
  context:
    type: string
  kubeconfig:
    type: string
  no-descriptions:
    bare: "true"
    default: "false"
    type: bool
berth completion zsh:
  context:
    type: string
  kubeconfig:
    type: string
  no-descriptions:
    bare: "true"
    default: "false"
    type: bool
berth controller:
  addon:
    default: '[volsync]'
    type: stringArray
  charts-dir:
    default: /helmcharts
    type: string
  context:
    type: string
  degraded-after:
    default: 5m0s
    type: duration
  health-probe-bind-address:
    default: :8081
    type: string
  kube-api-burst:
    default: "400"
    type: int
  kube-api-qps:
    default: "200"
    type: float32
  kubeconfig:
    type: string
  leader-election-id:
    type: string
  leader-election-lease-duration:
    default: 2m17s
    type: duration
  leader-election-namespace:
    type: string
  leader-election-renew-deadline:
    default: 1m47s
    type: duration
  leader-election-retry-period:
    default: 26s
    type: duration
  metrics-bind-address:
    default: "0"
    type: string
  pprof-bind-address:
    default: "0"
    type: string
  sweep-image:
    type: string
  sweep-timeout:
    default: 10m0s
    type: duration
  workers:
    default: "8"
    type: int
  zap-devel:
    bare: "true"
    default: "false"
    type: bool
  zap-encoder:
    type: encoder
  zap-log-level:
    type: level
  zap-stacktrace-level:
    type: level
  zap-time-encoding:
    type: time-encoding
berth explain:
  addon:
    default: '[volsync]'
    type: stringArray
  charts-dir:
    default: /helmcharts
    type: string
  cluster:
    type: string
  context:
    type: string
  filename:
    default: '[]'
    shorthand: f
    type: stringArray
  kubeconfig:
    type: string
  manager-namespace:
    default: $POD_NAMESPACE
    type: string
  output:
    formats:
    - json
    - yaml
    shorthand: o
    type: format
berth help:
  context:
    type: string
  kubeconfig:
    type: string
berth plan:
  addon:
    default: '[volsync]'
    type: stringArray
  charts-dir:
    default: /helmcharts
    type: string
  cluster:
    type: string
  context:
    type: string
  diff:
    bare: "true"
    default: "false"
    type: bool
  filename:
    default: '[]'
    shorthand: f
    type: stringArray
  kubeconfig:
    type: string
  manager-namespace:
    default: $POD_NAMESPACE
    type: string
  output:
    formats:
    - json
    - yaml
    - wide
    shorthand: o
    type: format
  selector:
    shorthand: l
    type: selector
  uninstall:
    bare: "true"
    default: "false"
    type: bool
berth relocate:
  context:
    type: string
  filename:
    default: '[]'
    shorthand: f
    type: stringArray
  from:
    required: true
    type: string
  kubeconfig:
    type: string
  to:
    required: true
    type: string
berth render:
  addon:
    default: '[volsync]'
    type: stringArray
  charts-dir:
    default: /helmcharts
    type: string
  cluster:
    type: string
  context:
    type: string
  filename:
    default: '[]'
    shorthand: f
    type: stringArray
  kubeconfig:
    type: string
  manager-namespace:
    default: $POD_NAMESPACE
    type: string
  namespace:
    shorthand: "n"
    type: string
berth status:
  addon:
    default: '[]'
    type: stringArray
  cluster:
    type: string
  context:
    type: string
  kubeconfig:
    type: string
  output:
    formats:
    - json
    - yaml
    - wide
    shorthand: o
    type: format
  problems:
    bare: "true"
    default: "false"
    type: bool
  selector:
    shorthand: l
    type: selector
  watch:
    bare: "true"
    default: "false"
    shorthand: w
    type: bool
berth sweep:
  context:
    type: string
  expires:
    required: true
    type: time
  job:
    required: true
    type: string
  kubeconfig:
    type: string
  leftover:
    default: '[]'
    type: stringArray
  marker:
    required: true
    type: string
  namespace:
    required: true
    type: string
  patience:
    default: 1m0s
    type: duration
  uid:
    required: true
    type: string
berth version:
  context:
    type: string
  kubeconfig:
    type: string
