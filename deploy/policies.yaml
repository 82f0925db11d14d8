# Generated from charts/helm-controller by `npm run generate`.
---
# Source: helm-controller/templates/deletion-protection.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: deletion-protection.helm.kubedex.com
  labels:
    app.kubernetes.io/name: helm-controller
    app.kubernetes.io/instance: "helm-controller"
    app.kubernetes.io/version: "0.1.0"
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
# Source: helm-controller/templates/deletion-protection.yaml
# Kubernetes empties a namespace in no set order. If the controller's Role went before the HelmCharts, nobody could
# remove their finalizers, and the namespace would stay Terminating for ever.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: namespace-deletion.helm.kubedex.com
  labels:
    app.kubernetes.io/name: helm-controller
    app.kubernetes.io/instance: "helm-controller"
    app.kubernetes.io/version: "0.1.0"
spec:
  # Without the CRD there is nothing to wait for.
  failurePolicy: Ignore
  paramKind:
    apiVersion: helm.kubedex.com/v1
    kind: HelmChart
  matchConstraints:
    objectSelector:
      matchLabels:
        app.kubernetes.io/name: helm-controller
    resourceRules:
      - apiGroups: [rbac.authorization.k8s.io]
        apiVersions: [v1]
        resources: [roles, rolebindings]
        operations: [DELETE]
  validations:
    - expression: >-
        !has(namespaceObject.metadata.deletionTimestamp) || !has(params.metadata.finalizers) ||
        !('finalizer.helm.kubedex.com' in params.metadata.finalizers)
      message: helm-controller needs this until the namespace's HelmCharts are gone.
      reason: Forbidden
---
# Source: helm-controller/templates/deletion-protection.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: deletion-protection.helm.kubedex.com
  labels:
    app.kubernetes.io/name: helm-controller
    app.kubernetes.io/instance: "helm-controller"
    app.kubernetes.io/version: "0.1.0"
spec:
  policyName: deletion-protection.helm.kubedex.com
  validationActions: [Deny]
---
# Source: helm-controller/templates/deletion-protection.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: namespace-deletion.helm.kubedex.com
  labels:
    app.kubernetes.io/name: helm-controller
    app.kubernetes.io/instance: "helm-controller"
    app.kubernetes.io/version: "0.1.0"
spec:
  policyName: namespace-deletion.helm.kubedex.com
  validationActions: [Deny]
  # Each HelmChart in the namespace of the request.
  paramRef:
    selector: {}
    parameterNotFoundAction: Allow

---
# Source: helm-controller/templates/approver.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: approver.helm.kubedex.com
  labels:
    app.kubernetes.io/name: helm-controller
    app.kubernetes.io/instance: "helm-controller"
    app.kubernetes.io/version: "0.1.0"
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
# Source: helm-controller/templates/approver.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: approver.helm.kubedex.com
  labels:
    app.kubernetes.io/name: helm-controller
    app.kubernetes.io/instance: "helm-controller"
    app.kubernetes.io/version: "0.1.0"
spec:
  policyName: approver.helm.kubedex.com
  validationActions: [Deny]
