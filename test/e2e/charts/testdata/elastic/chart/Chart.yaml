apiVersion: v2
name: elastic
version: 1.0.0
