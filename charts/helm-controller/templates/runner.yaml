{{- $runner := .Values.runner }}
{{- if $runner.create }}
{{- range $namespace := $runner.namespaces | default (list .Release.Namespace) | uniq }}
{{- $isConfined := not (empty (include "helm-controller.isConfined" (list $ $namespace))) }}
{{- $role := include "helm-controller.runnerRole" (list $ $namespace) }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $runner.serviceAccountName }}
  namespace: {{ $namespace | quote }}
  labels:
    {{- include "helm-controller.labels" $ | nindent 4 }}
  {{- with $runner.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- with $.Values.imagePullSecrets }}
imagePullSecrets:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- if $role }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $isConfined | ternary "RoleBinding" "ClusterRoleBinding" }}
metadata:
  # The role is in the name because a binding's roleRef cannot be changed.
  name: {{ $runner.serviceAccountName }}:{{ $namespace }}:{{ $role }}
  {{- if $isConfined }}
  namespace: {{ $namespace | quote }}
  {{- end }}
  labels:
    {{- include "helm-controller.labels" $ | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ $role }}
subjects:
  - kind: ServiceAccount
    name: {{ $runner.serviceAccountName }}
    namespace: {{ $namespace | quote }}
{{- end }}
{{- end }}
{{- end }}
