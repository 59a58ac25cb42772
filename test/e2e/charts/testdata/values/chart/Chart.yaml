apiVersion: v2
name: shipper
version: 1.0.0
