{{- $policy := .Values.networkPolicy }}
{{- if $policy.enabled -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "helm-controller.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "helm-controller.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels:
      {{- include "helm-controller.selectorLabels" . | nindent 6 }}
  policyTypes: [Ingress, Egress]
  {{- /* A rule with an empty `from` would let everybody in. */}}
  {{- with $policy.metricsFrom }}
  ingress:
    - from:
        {{- toYaml . | nindent 8 }}
      ports:
        - port: http
  {{- end }}
  egress:
    - ports:
        {{- range $policy.apiServer.ports }}
        - port: {{ . }}
        {{- else }}
        {{- fail "networkPolicy.apiServer.ports is empty, which would open every port" }}
        {{- end }}
      {{- with $policy.apiServer.to }}
      to:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    {{- with $policy.egress }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
{{- end }}
