{{- if and (include "helm-controller.ownsCRDs" .) .Values.rbac.userRoles -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: helmcharts-view
  labels:
    {{- include "helm-controller.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [helm.kubedex.com]
    resources: [helmcharts, helmchartconfigs]
    verbs: [get, list, watch]
---
# Aggregated into nothing: whoever writes a HelmChart has the rights of the account that its Job runs as.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: helmcharts-edit
  labels:
    {{- include "helm-controller.labels" . | nindent 4 }}
rules:
  - apiGroups: [helm.kubedex.com]
    resources: [helmcharts, helmchartconfigs]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
{{- end }}
