apiVersion: apps/v1
kind: Deployment
metadata: {name: tunnel, namespace: tunnel-system}
spec:
  selector: {matchLabels: {app: tunnel}}
  template:
    metadata: {labels: {app: tunnel}}
    spec:
      containers: [{name: agent, image: registry.test/tunnel:1}]
