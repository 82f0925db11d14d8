{{- if and .Values.crds.install .Values.deletionProtection.policy (semverCompare ">=1.30.0-0" .Capabilities.KubeVersion.Version) -}}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: deletion-protection.helm.kubedex.com
  labels:
    {{- include "helm-controller.labels" . | nindent 4 }}
spec:
  matchConstraints:
    resourceRules:
      - apiGroups: [helm.kubedex.com]
        apiVersions: [v1]
        resources: [helmcharts]
        operations: [DELETE]
  validations:
    # A refusal could not save a namespace that is being deleted, only leave it Terminating for ever.
    - expression: >-
        !has(oldObject.spec.deletionProtection) || !oldObject.spec.deletionProtection ||
        has(namespaceObject.metadata.deletionTimestamp)
      message: This HelmChart is protected. Set spec.deletionProtection to false before deleting it.
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: deletion-protection.helm.kubedex.com
  labels:
    {{- include "helm-controller.labels" . | nindent 4 }}
spec:
  policyName: deletion-protection.helm.kubedex.com
  validationActions: [Deny]
{{- end }}
