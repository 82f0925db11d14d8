{{- /* A template, because Helm never upgrades what is in a chart's crds/ folder. */ -}}
{{- if include "helm-controller.ownsCRDs" . }}
{{- range $path, $_ := .Files.Glob "files/crds/*.yaml" }}
{{- $crd := $.Files.Get $path | fromYaml }}
{{- /* Deleting a CRD deletes every resource of its kind. */ -}}
{{- $keep := dict "annotations" (dict "helm.sh/resource-policy" "keep") }}
{{- $_ := set $crd "metadata" (merge $crd.metadata $keep) }}
---
{{ toYaml $crd }}
{{- end }}
{{- end }}
