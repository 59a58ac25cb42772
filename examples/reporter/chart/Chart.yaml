apiVersion: v2
name: reporter
version: 0.1.0
