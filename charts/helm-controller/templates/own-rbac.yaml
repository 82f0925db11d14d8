{{- $name := include "helm-controller.fullname" . -}}
{{- $lease := $name -}}
{{- /* As the controller names a shard's Lease. */ -}}
{{- with trim .Values.chartSelector }}{{ $lease = printf "%s-%s" $name (toJson . | sha256sum | trunc 8) }}{{ end -}}
# What the controller needs in its own namespace, whether or not it watches that one.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}-own
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "helm-controller.labels" . | nindent 4 }}
rules:
  # RBAC cannot limit a create by name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [{{ $lease }}]
    verbs: [get, update]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [{{ $name }}-variables]
    verbs: [get, list, watch]
  {{- with .Values.notifications.receivers }}
  - apiGroups: [""]
    resources: [secrets]
    resourceNames:
      {{- range . }}
      - {{ .secretName | quote }}
      {{- end }}
    verbs: [get]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}-own
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "helm-controller.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ $name }}-own
subjects:
  - kind: ServiceAccount
    name: {{ $name }}
    namespace: {{ .Release.Namespace | quote }}
