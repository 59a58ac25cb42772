apiVersion: v1
kind: Namespace
metadata: {name: watchtower}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: monitor, namespace: watchtower}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: monitor}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
subjects: [{kind: ServiceAccount, name: monitor, namespace: watchtower}]
---
apiVersion: v1
kind: Service
metadata: {name: store, namespace: watchtower}
spec:
  selector: {app: store}
  ports: [{port: 9000}]
