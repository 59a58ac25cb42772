apiVersion: v2
name: greeter
description: An example with the faults of many real charts. It was written for kube-system and generates its certificate.
version: 0.1.0
kubeVersion: ">=1.25.0-0"
