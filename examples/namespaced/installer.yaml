# What the user `installer` needs to install the chart with `rbac.namespaced=true`. An admin applies it:
#
#   kubectl apply -n team-a -f examples/namespaced/installer.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: installer-admin
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: admin }
subjects:
  - { apiGroup: rbac.authorization.k8s.io, kind: User, name: installer }
---
# Kubernetes lets a user grant only rights that the user has, and `admin` lacks these.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: installer-helmcharts
rules:
  - apiGroups: [helm.kubedex.com]
    resources: [helmcharts, helmcharts/status, helmchartconfigs]
    verbs: [get, list, watch, create, update, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: installer-helmcharts
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: installer-helmcharts }
subjects:
  - { apiGroup: rbac.authorization.k8s.io, kind: User, name: installer }
