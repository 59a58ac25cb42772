# The keys are those of VolSync's own chart, so that one configuration works with either.

# A variable of an AddOnDeploymentConfig can set these four.
replicaCount: 1
# false leaves the CRDs to someone else.
manageCRDs: true
# Replaces the label app.kubernetes.io/name, and is appended to the objects' names.
nameOverride: ""
# Replaces the stem of the objects' names.
fullnameOverride: ""

# Berth sets the rest.
imagePullSecrets: []
# The operator's image, then each mover's.
image: &default
  image: quay.io/backube/volsync:0.16.0
rclone: *default
restic: *default
rsync: *default
rsync-tls: *default
syncthing: *default
