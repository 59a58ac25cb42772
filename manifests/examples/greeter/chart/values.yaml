replicaCount: 1

# A placeholder that serves nothing. Until an image or service.externalName supplies a server for
# /validate and /convert, Greetings cannot be written. No other kind is affected.
image: registry.k8s.io/pause:3.10

service:
  # The port that the API server calls.
  port: 443
  # A host, such as localhost, that serves the webhooks in place of the Pod.
  externalName: ""
