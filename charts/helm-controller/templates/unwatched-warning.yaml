{{- $watched := include "helm-controller.watchNamespaces" . }}
{{- if and $watched (include "helm-controller.ownsCRDs" .) .Values.warnIfUnwatched (semverCompare ">=1.30.0-0" .Capabilities.KubeVersion.Version) -}}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: unwatched.helm.kubedex.com
  labels:
    {{- include "helm-controller.labels" . | nindent 4 }}
spec:
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
      - apiGroups: [helm.kubedex.com]
        apiVersions: [v1]
        resources: [helmcharts]
        operations: [CREATE, UPDATE]
  validations:
    # Another controller shows by its finalizer or, if it is installed in the namespace itself, by its account's rights.
    - expression: >-
        request.namespace in {{ splitList "," $watched | toJson }} ||
        has(object.metadata.deletionTimestamp) ||
        (has(object.metadata.finalizers) && 'finalizer.helm.kubedex.com' in object.metadata.finalizers) ||
        authorizer.serviceAccount(request.namespace, 'helm-controller')
        .group('helm.kubedex.com').resource('helmcharts').namespace(request.namespace).check('watch').allowed()
      message: >-
        The controller in {{ .Release.Namespace }} does not watch this namespace, so nothing happens to this HelmChart
        unless another controller does. Run "kubectl helmchart doctor" to see what is watched.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: unwatched.helm.kubedex.com
  labels:
    {{- include "helm-controller.labels" . | nindent 4 }}
spec:
  policyName: unwatched.helm.kubedex.com
  validationActions: [Warn]
{{- end }}
