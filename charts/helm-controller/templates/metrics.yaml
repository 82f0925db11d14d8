{{- $name := include "helm-controller.fullname" . }}
{{- $labels := include "helm-controller.labels" . | fromYaml }}
{{- $metrics := .Values.metrics }}
{{- if or $metrics.service.enabled $metrics.serviceMonitor.enabled }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- toYaml $labels | nindent 4 }}
  {{- with $metrics.service.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  # Each replica has its own metrics, so one address for all of them would be of no use.
  clusterIP: None
  selector:
    {{- include "helm-controller.selectorLabels" . | nindent 4 }}
  ports:
    - name: metrics
      port: 8080
      targetPort: http
{{- end }}
{{- if $metrics.serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- merge (dict) $metrics.serviceMonitor.labels $labels | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels:
      {{- include "helm-controller.selectorLabels" . | nindent 6 }}
  endpoints:
    - port: metrics
      interval: {{ $metrics.serviceMonitor.interval | quote }}
{{- end }}
{{- if $metrics.prometheusRule.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- merge (dict) $metrics.prometheusRule.labels $labels | toYaml | nindent 4 }}
spec:
  {{- /* The labels that a ServiceMonitor gives. Without them, one shard's leader would hide that another has none. */}}
  {{- $own := printf "job=%q, namespace=%q" $name .Release.Namespace }}
  {{- .Files.Get "monitoring/alerts.yaml" | replace "job=\"helm-controller\"" $own | fromYaml | toYaml | nindent 2 }}
{{- end }}
{{- if $metrics.dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-dashboard
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- merge (dict) $metrics.dashboard.labels $labels | toYaml | nindent 4 }}
data:
  helm-controller.json: {{ .Files.Get "monitoring/dashboard.json" | quote }}
{{- end }}
