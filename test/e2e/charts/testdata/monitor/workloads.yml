apiVersion: apps/v1
kind: Deployment
metadata: {name: monitor, namespace: watchtower}
spec:
  selector: {matchLabels: {app: monitor}}
  template:
    metadata: {labels: {app: monitor}}
    spec:
      containers: [{name: main, image: registry.test/monitor:1}]
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: probe, namespace: watchtower}
spec:
  selector: {matchLabels: {app: probe}}
  template:
    metadata: {labels: {app: probe}}
    spec:
      containers: [{name: main, image: registry.test/probe:1}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: store, namespace: watchtower}
spec:
  selector: {matchLabels: {app: store}}
  template:
    metadata: {labels: {app: store}}
    spec:
      containers: [{name: main, image: registry.test/store:1}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: seed, namespace: watchtower}
spec:
  backoffLimit: 0
  template:
    metadata: {labels: {app: seed}}
    spec:
      restartPolicy: Never
      containers: [{name: main, image: registry.test/seed:1}]
