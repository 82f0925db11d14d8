{{- define "helm-controller.fullname" -}}
{{- $name := contains .Chart.Name .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) -}}
{{- $name | trunc 63 | trimSuffix "-" -}}
{{- end -}}

{{/* For cluster-scoped objects, which same-named releases in two namespaces must not share. */}}
{{- define "helm-controller.clusterName" -}}
{{ include "helm-controller.fullname" . }}:{{ .Release.Namespace }}
{{- end -}}

{{- define "helm-controller.selectorLabels" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{/* No managed-by or chart label: deploy/ is rendered from these templates, and Helm does not manage it. */}}
{{- define "helm-controller.labels" -}}
{{ include "helm-controller.selectorLabels" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
{{- end -}}

{{/* Takes a list of the root context and an image's values. A tag that the user has set wins over the release's digest. */}}
{{- define "helm-controller.image" -}}
{{- $image := last . -}}
{{ $image.repository }}:{{ $image.tag | default (first .).Chart.AppVersion }}
{{- if and $image.digest (not $image.tag) }}@{{ $image.digest }}{{ end -}}
{{- end -}}

{{/* The watched namespaces, joined by commas. Empty means all of them. */}}
{{- define "helm-controller.watchNamespaces" -}}
{{- if not .Values.watchAllNamespaces -}}
{{- .Values.watchNamespaces | default (list .Release.Namespace) | uniq | join "," -}}
{{- else if .Values.rbac.namespaced -}}
{{- fail "watchAllNamespaces needs a ClusterRole, which rbac.namespaced rules out" -}}
{{- else if .Values.watchNamespaces -}}
{{- fail "Set watchNamespaces or watchAllNamespaces, not both" -}}
{{- end -}}
{{- end -}}

{{/* Not empty if this release owns the CRDs, and with them what a cluster has only one of. */}}
{{- define "helm-controller.ownsCRDs" -}}
{{- if and .Values.crds.install (not .Values.rbac.namespaced) }}true{{ end -}}
{{- end -}}

{{/*
These two take a list of the root context and a namespace. The first is not empty if the runner there is bound only
within it. Too many people can create a pod in `default` for its account to be a cluster admin unasked.
*/}}
{{- define "helm-controller.isConfined" -}}
{{- $values := (first .).Values -}}
{{- if or $values.rbac.namespaced (and (eq (last .) "default") (not (kindIs "string" $values.runner.clusterRole))) }}true{{ end -}}
{{- end -}}

{{/* Not cluster-admin in a namespace: that could lift the namespace's own quota and PodSecurity labels. */}}
{{- define "helm-controller.runnerRole" -}}
{{- $role := (first .).Values.runner.clusterRole -}}
{{- kindIs "string" $role | ternary $role (empty (include "helm-controller.isConfined" .) | ternary "cluster-admin" "admin") -}}
{{- end -}}

{{- define "helm-controller.rules" -}}
- apiGroups: [helm.kubedex.com]
  resources: [helmcharts]
  verbs: [list, watch, patch]
- apiGroups: [helm.kubedex.com]
  resources: [helmcharts/status]
  verbs: [patch]
- apiGroups: [helm.kubedex.com]
  resources: [helmchartconfigs]
  verbs: [get, list, watch]
- apiGroups: [batch]
  resources: [jobs]
  verbs: [get, list, watch, create, delete]
- apiGroups: [""]
  resources: [pods]
  verbs: [list, watch, patch]
- apiGroups: [""]
  resources: [pods/log]
  verbs: [get]
- apiGroups: [""]
  resources: [configmaps, secrets]
  verbs: [get, list, watch, create, delete]
- apiGroups: [""]
  resources: [events]
  verbs: [list, create]
{{- if or .Values.watchAllNamespaces (gt (len .Values.watchNamespaces) 1) }}
- apiGroups: [authorization.k8s.io]
  resources: [localsubjectaccessreviews]
  verbs: [create]
{{- end }}
{{- if .Values.workloads.watch }}
{{ include "helm-controller.workloadRules" . }}
{{- end }}
{{- end -}}

{{- define "helm-controller.workloadRules" -}}
- apiGroups: [apps]
  resources: [deployments, statefulsets, daemonsets]
  verbs: [list, watch]
{{- end -}}
