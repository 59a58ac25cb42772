apiVersion: v2
name: berth
description: An Open Cluster Management addon manager that installs agents into the namespace you choose.
version: 0.1.0
appVersion: v0.1.0
kubeVersion: ">=1.25.0-0"
home: https://github.com/berth-addon/berth
keywords: [open-cluster-management, addon, volsync]
