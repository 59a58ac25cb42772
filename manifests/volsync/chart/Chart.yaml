apiVersion: v2
name: volsync
description: The VolSync operator, as Berth installs it.
version: 0.16.0
appVersion: 0.16.0
kubeVersion: ">=1.20.0-0"
