# An admin applies this in the tenant's namespace.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: deployer
---
# What the tenant's charts may hold.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: deployer
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit }
subjects:
  - { kind: ServiceAccount, name: deployer }
---
# Who may write HelmCharts.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: helmchart-authors
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: helmcharts-edit }
subjects:
  - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: team-a }
