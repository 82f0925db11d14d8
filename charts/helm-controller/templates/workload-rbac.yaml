{{- if and .Values.workloads.watch (not .Values.watchAllNamespaces) }}
{{- $namespaces := .Values.workloads.namespaces | default list | uniq }}
{{- $isAll := has "*" $namespaces }}
{{- if and $isAll .Values.rbac.namespaced }}
{{- fail "workloads.namespaces: * needs a ClusterRole, which rbac.namespaced rules out" }}
{{- end }}
{{- $kind := $isAll | ternary "ClusterRole" "Role" }}
{{- $name := printf "%s:workloads" (include "helm-controller.clusterName" .) }}
{{- range $namespace := $isAll | ternary (list "") $namespaces }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  name: {{ $name }}
  {{- with $namespace }}
  namespace: {{ . | quote }}
  {{- end }}
  labels:
    {{- include "helm-controller.labels" $ | nindent 4 }}
rules:
  {{- include "helm-controller.workloadRules" $ | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  name: {{ $name }}
  {{- with $namespace }}
  namespace: {{ . | quote }}
  {{- end }}
  labels:
    {{- include "helm-controller.labels" $ | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ $name }}
subjects:
  - kind: ServiceAccount
    name: {{ include "helm-controller.fullname" $ }}
    namespace: {{ $.Release.Namespace | quote }}
{{- end }}
{{- end }}
