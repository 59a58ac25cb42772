apiVersion: v2
name: small
version: 1.0.0
