{{- with .Values.clusterVariables -}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "helm-controller.fullname" $ }}-variables
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- include "helm-controller.labels" $ | nindent 4 }}
data:
  variables.yaml: {{ toYaml . | quote }}
{{- end }}
