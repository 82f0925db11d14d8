{{- $runner := .Values.runner }}
{{- range $namespace := $runner.namespaces | default (list .Release.Namespace) | uniq }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $runner.serviceAccountName }}
  namespace: {{ $namespace | quote }}
  labels:
    {{- include "helm-controller.labels" $ | nindent 4 }}
{{- with $.Values.imagePullSecrets }}
imagePullSecrets:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- if $runner.clusterRole }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  # The role is in the name because a binding's roleRef cannot be changed.
  name: {{ $runner.serviceAccountName }}:{{ $namespace }}:{{ $runner.clusterRole }}
  labels:
    {{- include "helm-controller.labels" $ | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ $runner.clusterRole }}
subjects:
  - kind: ServiceAccount
    name: {{ $runner.serviceAccountName }}
    namespace: {{ $namespace | quote }}
{{- end }}
{{- end }}
