{{- if and (include "helm-controller.ownsCRDs" .) .Values.verifyApprover (semverCompare ">=1.30.0-0" .Capabilities.KubeVersion.Version) -}}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: approver.helm.kubedex.com
  labels:
    {{- include "helm-controller.labels" . | nindent 4 }}
spec:
  matchConstraints:
    resourceRules:
      - apiGroups: [helm.kubedex.com]
        apiVersions: [v1]
        resources: [helmcharts]
        operations: [CREATE, UPDATE]
  variables:
    - name: approver
      expression: object.metadata.?annotations[?'helm.kubedex.com/approved-by'].orValue('')
    - name: formerApprover
      expression: "oldObject == null ? '' : oldObject.metadata.?annotations[?'helm.kubedex.com/approved-by'].orValue('')"
  validations:
    # Anyone may remove the name, and any write may leave it as it is.
    - expression: variables.approver in ['', variables.formerApprover, request.userInfo.username]
      messageExpression: >-
        'The annotation helm.kubedex.com/approved-by can only be set to your own name, which is ' + request.userInfo.username
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: approver.helm.kubedex.com
  labels:
    {{- include "helm-controller.labels" . | nindent 4 }}
spec:
  policyName: approver.helm.kubedex.com
  validationActions: [Deny]
{{- end }}
