# Generated from charts/helm-controller by `npm run generate`.
apiVersion: v1
kind: Namespace
metadata:
  name: helm-system
---
# Source: helm-controller/templates/rbac.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: helm-controller
  namespace: "helm-system"
  labels:
    app.kubernetes.io/name: helm-controller
    app.kubernetes.io/instance: "helm-controller"
    app.kubernetes.io/version: "0.1.0"
---
# Source: helm-controller/templates/runner.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: helm-runner
  namespace: "helm-system"
  labels:
    app.kubernetes.io/name: helm-controller
    app.kubernetes.io/instance: "helm-controller"
    app.kubernetes.io/version: "0.1.0"
---
# Source: helm-controller/templates/runner.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: helm-runner
  namespace: "default"
  labels:
    app.kubernetes.io/name: helm-controller
    app.kubernetes.io/instance: "helm-controller"
    app.kubernetes.io/version: "0.1.0"
---
# Source: helm-controller/templates/crds.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    helm.sh/resource-policy: keep
  name: helmchartconfigs.helm.kubedex.com
spec:
  group: helm.kubedex.com
  names:
    kind: HelmChartConfig
    plural: helmchartconfigs
    singular: helmchartconfig
  scope: Namespaced
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        description: An overlay for the HelmChart of the same name, for when that
          one is managed by someone else.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            properties: {}
            type: object
          spec:
            description: Values above all of the HelmChart's values files, and settings
              that replace its own.
            properties:
              failurePolicy:
                description: Replaces the HelmChart's.
                enum:
                - retry
                - rollback
                - rollbackAndRetry
                - abort
                - reinstall
                type: string
              forceConflicts:
                description: Replaces the HelmChart's.
                type: boolean
              serverSide:
                description: Replaces the HelmChart's.
                enum:
                - true
                - false
                - "true"
                - "false"
                - auto
                x-kubernetes-preserve-unknown-fields: true
              values:
                description: Values as an object, above `valuesContent`. A `null`
                  removes the chart's default.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              valuesContent:
                description: Values as YAML text. Helm reads it unchanged, as a values
                  file.
                type: string
              valuesSecrets:
                description: Values files in Secrets, lowest first, above `values`.
                items:
                  properties:
                    ignoreUpdates:
                      description: 'A change of the Secret causes no upgrade, and
                        it may be missing. Default: false.'
                      type: boolean
                    keys:
                      description: 'The entries, lowest first. Default: `values.yaml`.'
                      items:
                        maxLength: 253
                        pattern: ^[-._a-zA-Z0-9]+$
                        type: string
                      maxItems: 32
                      type: array
                    name:
                      description: Its name, in the HelmChart's namespace.
                      maxLength: 253
                      minLength: 1
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?$
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 32
                type: array
            type: object
        type: object
    served: true
    storage: true
---
# Source: helm-controller/templates/crds.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    helm.sh/resource-policy: keep
  name: helmcharts.helm.kubedex.com
spec:
  group: helm.kubedex.com
  names:
    kind: HelmChart
    plural: helmcharts
    singular: helmchart
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.chart
      name: Chart
      type: string
    - jsonPath: .status.release.chartVersion
      name: Version
      type: string
    - jsonPath: .status.release.revision
      name: Revision
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Healthy")].status
      name: Healthy
      type: string
    - jsonPath: .status.conditions[?(@.type=="Drifted")].status
      name: Drifted
      type: string
    - jsonPath: .status.release.namespace
      name: Target
      priority: 1
      type: string
    - jsonPath: .status.jobName
      name: Job
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1
    schema:
      openAPIV3Schema:
        description: A Helm release, which the controller installs, upgrades and uninstalls
          in Jobs.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            properties: {}
            type: object
          spec:
            description: The release that should exist.
            properties:
              approval:
                description: 'Which changes are planned, and wait until the `helm.kubedex.com/approve`
                  annotation names the plan''s id: all (`Manual`), those with a risk
                  (`Risky`), or only those that would lose data or recreate an object
                  (`Automatic`). Default: the controller''s `DEFAULT_APPROVAL`.'
                enum:
                - Automatic
                - Risky
                - Manual
                type: string
              authPassCredentials:
                description: 'Also send the credentials to other hosts that the index
                  or a Git chart''s dependencies name. Default: false.'
                type: boolean
              authSecret:
                description: A Secret with `username` and `password`, or `tls.crt`
                  and `tls.key`. For S3, `AWS_ACCESS_KEY_ID` and `AWS_SECRET_ACCESS_KEY`.
                  For Git, also `token`, `bearerToken`, or `identity` and `known_hosts`.
                properties:
                  name:
                    description: Its name, in the HelmChart's namespace.
                    maxLength: 253
                    minLength: 1
                    pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?$
                    type: string
                required:
                - name
                type: object
              backOffLimit:
                description: 'How many retries before the chart is Stalled. Default:
                  no limit.'
                minimum: 0
                type: integer
              bootstrap:
                description: Run on the host's network, even of a node that is not
                  ready, as a CNI chart must. Needs the admin's permission.
                type: boolean
              chart:
                description: 'The chart: a name in `repo`, `stable/NAME`, an `oci://`
                  reference, the URL of an archive or a folder in `git`.'
                maxLength: 2048
                type: string
                x-kubernetes-validations:
                - message: must not start with "-"
                  rule: '!self.trim().startsWith(''-'')'
              chartContent:
                description: A chart archive (.tgz) in base64. It takes the place
                  of `chart`, `repo` and `version`.
                type: string
              cleanupOnFail:
                description: 'Delete the objects that a failed upgrade has created,
                  except those that hold data. Default: false.'
                type: boolean
              commonMetadata:
                description: Set on each object after `postRenderers`, but not on
                  a workload's pod template.
                properties:
                  annotations:
                    additionalProperties:
                      type: string
                    description: Annotations.
                    type: object
                  labels:
                    additionalProperties:
                      type: string
                    description: Labels.
                    type: object
                type: object
              crdPolicy:
                description: Unset, missing CRDs of the chart's crds/ are created,
                  and an upgrade updates those that only this release has written.
                  `Create` writes only at install, `Update` writes all, and `Skip`
                  none. None is ever deleted.
                enum:
                - Create
                - Update
                - Skip
                type: string
              createNamespace:
                description: 'Create `targetNamespace` if it is missing. Default:
                  true.'
                type: boolean
              decryption:
                description: Decrypts, inside the Job, each values file that SOPS
                  has encrypted.
                properties:
                  secretName:
                    description: A Secret whose entries hold age keys.
                    maxLength: 253
                    minLength: 1
                    pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?$
                    type: string
                required:
                - secretName
                type: object
              deletionPolicy:
                description: 'What deleting the HelmChart does. `Uninstall` removes
                  the release and leaves its data, `Purge` deletes the data too, and
                  `Orphan` leaves everything. Default: the controller''s `DEFAULT_DELETION_POLICY`.'
                enum:
                - Uninstall
                - Purge
                - Orphan
                type: string
              deletionProtection:
                description: 'Refuse to delete the HelmChart. Default: false.'
                type: boolean
              dependsOn:
                description: HelmCharts that must be Ready before this one runs, and
                  that are uninstalled only after it.
                items:
                  properties:
                    name:
                      description: Its name.
                      maxLength: 253
                      minLength: 1
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?$
                      type: string
                    namespace:
                      description: 'Its namespace. Default: this HelmChart''s.'
                      maxLength: 63
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?)?$
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 64
                type: array
              disableHooks:
                description: 'Run none of the chart''s hooks in an install, upgrade,
                  rollback or uninstall. Default: false.'
                type: boolean
              dockerRegistrySecret:
                description: A Secret with `.dockerconfigjson`, for an OCI registry.
                properties:
                  name:
                    description: Its name, in the HelmChart's namespace.
                    maxLength: 253
                    minLength: 1
                    pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?$
                    type: string
                required:
                - name
                type: object
              driftIgnore:
                description: What may differ without being drift.
                items:
                  properties:
                    keepOnUpgrade:
                      description: 'Also keep the live values of `paths` in an upgrade,
                        which would otherwise set the chart''s. Default: false.'
                      type: boolean
                    kind:
                      description: Only objects of this kind.
                      type: string
                    name:
                      description: Only objects of this name.
                      type: string
                    paths:
                      description: 'JSON Pointers, such as `/spec/replicas`. Default:
                        the whole object.'
                      items:
                        pattern: ^\/
                        type: string
                      maxItems: 64
                      type: array
                  type: object
                  x-kubernetes-validations:
                  - message: keepOnUpgrade needs paths
                    rule: '!has(self.keepOnUpgrade) || !self.keepOnUpgrade || (has(self.paths)
                      && size(self.paths) > 0)'
                maxItems: 64
                type: array
              driftPolicy:
                description: 'What each check does about objects that differ from
                  the release. Needs `interval`. Default: `Ignore`.'
                enum:
                - Ignore
                - Detect
                - Correct
                type: string
              driver:
                description: 'Where Helm stores the release, secret values included.
                  It cannot be changed. For `configmap`, your own `helm` needs `HELM_DRIVER=configmap`.
                  Default: `secret`.'
                enum:
                - secret
                - configmap
                type: string
              failurePolicy:
                description: 'What follows a failed install, upgrade, test or soak.
                  None of them deletes data. Default: `retry`.'
                enum:
                - retry
                - rollback
                - rollbackAndRetry
                - abort
                - reinstall
                type: string
              forceConflicts:
                description: 'With server-side apply, take back a field that another
                  manager has changed. Default: true.'
                type: boolean
              forceReplace:
                description: 'Update each object by replacing all of it. This turns
                  server-side apply off. Default: false.'
                type: boolean
              git:
                description: A Git repository, in place of `repo` and `version`. `chart`
                  is the folder, by default the top one.
                properties:
                  ref:
                    description: 'A branch, a tag, a whole commit hash or a range
                      over tags. Default: the repository''s HEAD.'
                    maxLength: 256
                    type: string
                  url:
                    description: 'The repository: `https://`, `http://`, `ssh://`
                      or `USER@HOST:PATH`.'
                    maxLength: 2048
                    type: string
                required:
                - url
                type: object
              healthCheckExprs:
                description: 'CEL rules that say when a custom resource is healthy.
                  Default: its conditions tell.'
                items:
                  properties:
                    apiVersion:
                      description: The API of the objects. Only its group counts.
                      maxLength: 320
                      minLength: 1
                      type: string
                    current:
                      description: If this is true, the object is healthy. Otherwise
                        the wait goes on.
                      maxLength: 1024
                      type: string
                    failed:
                      description: If this is true, the rollout has failed. It is
                        asked second.
                      maxLength: 1024
                      type: string
                    inProgress:
                      description: If this is true, the wait goes on. It is asked
                        first.
                      maxLength: 1024
                      type: string
                    kind:
                      description: 'Their kind. Default: every kind of the group.'
                      maxLength: 63
                      type: string
                  required:
                  - apiVersion
                  - current
                  type: object
                maxItems: 16
                type: array
              helmVersion:
                description: The Helm that the chart expects. The image decides; a
                  mismatch gives a Warning event.
                enum:
                - ""
                - v3
                - v4
                type: string
              ignore:
                default: false
                description: Run no install, upgrade, rollback or check. Deleting
                  the HelmChart still follows `deletionPolicy`.
                type: boolean
              ignoreWhen:
                description: A template that gives true or false, such as `{{ne cluster.env
                  "prod"}}`. True acts like `ignore`.
                maxLength: 4096
                type: string
              insecureSkipTLSVerify:
                description: 'Accept any certificate from the source. Default: false.'
                type: boolean
              interval:
                description: 'How often to look for a newer chart and for drift, at
                  most 24h. A value below the controller''s `MIN_INTERVAL` is raised
                  to it. Default: never.'
                maxLength: 32
                minimum: 1
                pattern: ^([0-9]+|(([0-9]*\.?[0-9]+)(ns|us|µs|ms|s|m|h))+)$
                x-kubernetes-int-or-string: true
              job:
                description: Settings of the Job's pod, above the controller's `JOB_DEFAULTS`.
                properties:
                  affinity:
                    description: As in a pod.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  annotations:
                    additionalProperties:
                      type: string
                    description: Annotations of the pod.
                    type: object
                  env:
                    description: Environment variables, above the controller's defaults.
                    items:
                      properties:
                        name:
                          description: Its name.
                          minLength: 1
                          type: string
                        value:
                          description: Its value. `$(VAR)` is not expanded.
                          type: string
                        valueFrom:
                          description: Where its value comes from, as in a container's
                            `env`.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                      required:
                      - name
                      type: object
                    maxItems: 100
                    type: array
                  imagePullPolicy:
                    description: As in a container.
                    enum:
                    - Always
                    - IfNotPresent
                    - Never
                    type: string
                  imagePullSecrets:
                    description: As in a pod, and added to the controller's defaults.
                    items:
                      properties:
                        name:
                          description: A Secret.
                          maxLength: 253
                          pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?$
                          type: string
                      required:
                      - name
                      type: object
                    type: array
                  labels:
                    additionalProperties:
                      type: string
                    description: Labels of the pod.
                    type: object
                  nodeSelector:
                    additionalProperties:
                      type: string
                    description: As in a pod.
                    type: object
                  priorityClassName:
                    description: As in a pod.
                    maxLength: 253
                    pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?$
                    type: string
                  resources:
                    description: Naming a resource replaces the controller's default
                      request and limit for it.
                    properties:
                      limits:
                        additionalProperties:
                          x-kubernetes-preserve-unknown-fields: true
                        description: As in a container.
                        type: object
                      requests:
                        additionalProperties:
                          x-kubernetes-preserve-unknown-fields: true
                        description: As in a container.
                        type: object
                    type: object
                  tolerations:
                    description: As in a pod, and added to the controller's defaults.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                type: object
              jobImage:
                description: 'The image that runs Helm; its entrypoint must take Helm''s
                  arguments. Default: `JOB_IMAGE`.'
                maxLength: 512
                type: string
              maxHistory:
                description: 'How many revisions Helm keeps; 0 is all. Default: 10.'
                minimum: 0
                type: integer
              overrideManagers:
                description: Field managers, such as `kubectl-client-side-apply`,
                  whose fields in the release's objects are removed unless the chart
                  sets them. Needs Helm 4. A change of the list runs an upgrade.
                items:
                  maxLength: 128
                  minLength: 1
                  type: string
                maxItems: 32
                type: array
              plainHTTP:
                description: 'Speak HTTP to an OCI registry. Default: false.'
                type: boolean
              podSecurityContext:
                description: Fields of the pod's security context. Those that PodSecurity
                  `restricted` forbids need the admin's permission.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              postRenderers:
                description: Changes to the rendered objects, in order. One that matches
                  no object fails the Job.
                items:
                  properties:
                    kustomize:
                      description: What Kustomize does to the objects.
                      properties:
                        images:
                          description: Images to replace, after the patches.
                          items:
                            properties:
                              digest:
                                description: The digest that replaces its tag.
                                type: string
                              name:
                                description: The image as the chart has it, without
                                  a tag.
                                type: string
                              newName:
                                description: The name that replaces it.
                                type: string
                              newTag:
                                description: The tag that replaces its own.
                                type: string
                            required:
                            - name
                            type: object
                          maxItems: 64
                          type: array
                        patches:
                          description: Patches, in order.
                          items:
                            properties:
                              patch:
                                description: A strategic merge patch or a JSON Patch,
                                  as YAML text.
                                type: string
                              target:
                                description: 'The objects to patch. A JSON Patch needs
                                  it. Default: the object that the patch names.'
                                properties:
                                  annotationSelector:
                                    description: A selector over its annotations.
                                    type: string
                                  group:
                                    description: The API group, as a regular expression.
                                    type: string
                                  kind:
                                    description: The kind, as a regular expression.
                                    type: string
                                  labelSelector:
                                    description: A selector over its labels.
                                    type: string
                                  name:
                                    description: The name, as a regular expression.
                                    type: string
                                  namespace:
                                    description: The namespace, as a regular expression.
                                      An object that names none has the release's.
                                    type: string
                                  version:
                                    description: The API version, as a regular expression.
                                    type: string
                                type: object
                            required:
                            - patch
                            type: object
                          maxItems: 64
                          type: array
                      type: object
                  type: object
                maxItems: 64
                type: array
              releaseName:
                description: 'The name of the release. Default: the HelmChart''s name.
                  Fixed once deployed.'
                maxLength: 53
                pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?$
                type: string
              repo:
                description: The URL of the repository (`https://`, `oci://`, `s3://`,
                  ...), or `stable`.
                maxLength: 2048
                type: string
              repoCA:
                description: The certificates, in PEM, that the source must be signed
                  by.
                type: string
              repoCAConfigMap:
                description: A ConfigMap whose entries are more such certificates.
                properties:
                  name:
                    description: Its name, in the HelmChart's namespace.
                    maxLength: 253
                    minLength: 1
                    pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?$
                    type: string
                required:
                - name
                type: object
              s3:
                description: Where an `s3://` source is.
                properties:
                  endpoint:
                    description: The URL of an S3 service other than AWS.
                    maxLength: 2048
                    pattern: ^https?:\/\/[^@\s]+$
                    type: string
                  region:
                    description: 'The bucket''s region. Default: the SDK''s, or else
                      us-east-1.'
                    maxLength: 64
                    pattern: ^[\w-]+$
                    type: string
                type: object
              securityContext:
                description: The same, for the container's.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              serverSide:
                description: Whether Helm 4 uses server-side apply. `auto` (default)
                  does for a new release, and keeps the method of an old one.
                enum:
                - true
                - false
                - "true"
                - "false"
                - auto
                x-kubernetes-preserve-unknown-fields: true
              serviceAccountName:
                description: 'The account, in the HelmChart''s namespace, whose rights
                  the Job has. Default: `JOB_SERVICE_ACCOUNT`.'
                maxLength: 253
                pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?$
                type: string
              set:
                description: Values by Helm path, such as `hosts[0].name`, above all
                  values files. Numbers, booleans, lists and maps keep their types,
                  and the strings `true`, `false` and `null` are typed. Any other
                  string arrives byte for byte.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              setString:
                additionalProperties:
                  type: string
                description: Like `set` and above it, but every value is a string
                  and arrives byte for byte.
                type: object
              skipSchemaValidation:
                description: 'Do not check the values against the chart''s schema.
                  Default: false.'
                type: boolean
              soak:
                description: 'How long a new revision must stay healthy before it
                  is good and the HelmChart is Ready: at most 1h. Default: no soak.'
                maxLength: 32
                minimum: 1
                pattern: ^([0-9]+|(([0-9]*\.?[0-9]+)(ns|us|µs|ms|s|m|h))+)$
                x-kubernetes-int-or-string: true
              takeOwnership:
                description: 'Adopt objects that already exist, and a release of this
                  name that holds another chart. Default: false.'
                type: boolean
              targetNamespace:
                description: 'The namespace of the release. Default: the HelmChart''s
                  own. Fixed once deployed.'
                maxLength: 63
                pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?)?$
                type: string
              test:
                description: 'Run `helm test` after each install or upgrade. Its failure
                  follows `failurePolicy`. Default: false.'
                type: boolean
              timeout:
                description: 'How long each hook and the rollout may take: whole seconds
                  or a duration such as `10m`, at most 24h. Default: the controller''s
                  `HELM_TIMEOUT`.'
                maxLength: 32
                minimum: 1
                pattern: ^([0-9]+|(([0-9]*\.?[0-9]+)(ns|us|µs|ms|s|m|h))+)$
                x-kubernetes-int-or-string: true
              values:
                description: Values as an object, above `valuesContent`. A `null`
                  removes the chart's default.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              valuesContent:
                description: Values as YAML text. Helm reads it unchanged, as a values
                  file.
                type: string
              valuesFiles:
                description: Paths of values files from the chart's folder, lowest
                  first, below all other values. In Git, they may be anywhere in the
                  repository.
                items:
                  maxLength: 1024
                  type: string
                maxItems: 32
                type: array
              valuesFrom:
                description: Values files, lowest first, above `valuesTemplate`.
                items:
                  properties:
                    base:
                      description: 'Put it below `valuesContent` and `values`, as
                        Flux does. Default: false.'
                      type: boolean
                    key:
                      description: 'The entry. Default: `values.yaml`.'
                      maxLength: 253
                      pattern: ^[-._a-zA-Z0-9]+$
                      type: string
                    kind:
                      description: What holds the file.
                      enum:
                      - ConfigMap
                      - Secret
                      type: string
                    name:
                      description: Its name, in the HelmChart's namespace.
                      maxLength: 253
                      minLength: 1
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?$
                      type: string
                    optional:
                      description: 'Go on without it if the object or the entry is
                        missing. Default: false.'
                      type: boolean
                    targetPath:
                      description: A Helm path. The entry is set there as one string,
                        byte for byte, above all other values.
                      maxLength: 1024
                      type: string
                  required:
                  - kind
                  - name
                  type: object
                maxItems: 32
                type: array
              valuesSecrets:
                description: Values files in Secrets, lowest first, above `valuesFrom`.
                items:
                  properties:
                    ignoreUpdates:
                      description: 'A change of the Secret causes no upgrade, and
                        it may be missing. Default: false.'
                      type: boolean
                    keys:
                      description: 'The entries, lowest first. Default: `values.yaml`.'
                      items:
                        maxLength: 253
                        pattern: ^[-._a-zA-Z0-9]+$
                        type: string
                      maxItems: 32
                      type: array
                    name:
                      description: Its name, in the HelmChart's namespace.
                      maxLength: 253
                      minLength: 1
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?$
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 32
                type: array
              valuesTemplate:
                description: Values whose strings are Handlebars templates over the
                  cluster's variables, above `values`.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              verify:
                description: Use the chart only if it is signed with one of these
                  keys.
                properties:
                  provider:
                    description: '`cosign` for a registry, or `pgp` for Helm''s provenance
                      files.'
                    enum:
                    - cosign
                    - pgp
                    type: string
                  secretName:
                    description: A Secret whose entries hold the public keys. One
                      valid signature is enough.
                    maxLength: 253
                    minLength: 1
                    pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?$
                    type: string
                required:
                - provider
                - secretName
                type: object
              version:
                description: 'The chart version, a range or a template, in quotes.
                  Default: the newest. A range stays pinned until the source changes,
                  a check finds a newer version, or the `helm.kubedex.com/run` annotation
                  asks for the latest.'
                maxLength: 256
                type: string
              wait:
                description: 'Become Ready only once the workloads are healthy. Default:
                  true.'
                type: boolean
              waitForJobs:
                description: 'Also wait until the chart''s Jobs have completed. Default:
                  true.'
                type: boolean
              waitStrategy:
                description: '`legacy` waits for no custom resource, unless `healthCheckExprs`
                  has a rule for it. Default: `watcher`.'
                enum:
                - watcher
                - legacy
                type: string
              windows:
                description: 'An upgrade starts only while one of these is open. Default:
                  at any time.'
                items:
                  properties:
                    duration:
                      description: 'How long it stays open: whole seconds or a duration
                        such as `2h`, at most 168h.'
                      maxLength: 32
                      minimum: 1
                      pattern: ^([0-9]+|(([0-9]*\.?[0-9]+)(ns|us|µs|ms|s|m|h))+)$
                      x-kubernetes-int-or-string: true
                    start:
                      description: When it opens, as a cron expression of five fields,
                        such as `0 2 * * 1-5`.
                      maxLength: 128
                      type: string
                    timeZone:
                      description: 'The zone of `start`, such as `Europe/Berlin`.
                        Default: UTC.'
                      maxLength: 64
                      type: string
                  required:
                  - start
                  - duration
                  type: object
                maxItems: 16
                type: array
            type: object
            x-kubernetes-validations:
            - message: spec.chart, spec.git or spec.chartContent is required
              rule: has(self.chart) || has(self.chartContent) || has(self.git)
            - message: spec.driftPolicy needs spec.interval, which says how often
                to check
              rule: '!has(self.driftPolicy) || self.driftPolicy == ''Ignore'' || has(self.interval)'
            - message: 'spec.driver cannot be changed: Helm would no longer find the
                release'
              rule: '(has(self.driver) ? self.driver : ''secret'') == (has(oldSelf.driver)
                ? oldSelf.driver : ''secret'')'
          status:
            default:
              observedGeneration: -1
            description: What the controller did and saw.
            properties:
              check:
                description: The last check that `interval` ran.
                properties:
                  at:
                    description: When it ended.
                    format: date-time
                    type: string
                  drift:
                    description: What had drifted, if it looked.
                    properties:
                      corrected:
                        description: Whether they were repaired.
                        type: boolean
                      count:
                        description: How many objects had drifted.
                        type: integer
                      errors:
                        description: The first of the objects that could not be checked
                          or repaired, each with the cause.
                        items:
                          type: string
                        type: array
                      objects:
                        description: The first of them, each with its fields.
                        items:
                          type: string
                        type: array
                    required:
                    - count
                    - objects
                    type: object
                  error:
                    description: Why it failed.
                    type: string
                  release:
                    description: Set if the release was gone, or its newest revision
                      was not made from the spec.
                    enum:
                    - Missing
                    - Changed
                    type: string
                  warning:
                    description: What it could not do, or would not follow.
                    type: string
                required:
                - at
                type: object
              conditions:
                description: The conditions, as kstatus defines them.
                items:
                  properties:
                    lastTransitionTime:
                      description: When `status` last changed.
                      format: date-time
                      type: string
                    message:
                      description: Why, in full.
                      type: string
                    observedGeneration:
                      description: The generation that the condition describes.
                      type: integer
                    reason:
                      description: Why, in one word.
                      type: string
                    status:
                      description: Whether the condition holds.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: '`Ready`, `Reconciling`, `Stalled`, `Failed`, `Healthy`
                        or `Drifted`.'
                      type: string
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - observedGeneration
                  - lastTransitionTime
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              failures:
                description: How many attempts in a row have failed since the last
                  change.
                type: integer
              history:
                description: The last 10 installs, upgrades and rollbacks, and the
                  last 5 other results, newest first.
                items:
                  properties:
                    action:
                      description: Apply installs or upgrades.
                      enum:
                      - Apply
                      - Uninstall
                      - Plan
                      - Check
                      - Rollback
                      type: string
                    add:
                      description: How many objects a success added to the manifest.
                      type: integer
                    approvedBy:
                      description: Who approved that plan, if they gave their name.
                      type: string
                    approvedInAdvance:
                      description: True if the annotation `approve-risks` approved
                        it.
                      type: boolean
                    change:
                      description: How many it changed there, or repaired.
                      type: integer
                    chartVersion:
                      description: The chart version that it deployed, planned or
                        tried.
                      type: string
                    finishedAt:
                      description: When the controller saw the result.
                      format: date-time
                      type: string
                    fromVersion:
                      description: The chart version that was deployed before.
                      type: string
                    generation:
                      description: The generation that the Job was made from.
                      type: integer
                    jobName:
                      description: The Job.
                      type: string
                    plan:
                      description: The id of the plan that it made, or of the approved
                        plan that it applied.
                      type: string
                    remove:
                      description: How many it removed.
                      type: integer
                    result:
                      description: '`Succeeded`, `Cancelled`, or the reason of the
                        failure.'
                      type: string
                    revision:
                      description: The revision that a success deployed.
                      type: integer
                    trigger:
                      description: What caused it. `Reference` is a change of a Secret,
                        a ConfigMap or a variable. `Check` is a newer chart or a changed
                        release that a check found. `Interval` and `Drift` cause a
                        check that repairs.
                      enum:
                      - Edit
                      - Reference
                      - Run
                      - Check
                      - Rollback
                      - Deletion
                      - Interval
                      - Drift
                      type: string
                  required:
                  - jobName
                  - action
                  - generation
                  - result
                  - finishedAt
                  type: object
                type: array
              internal:
                description: The controller's own memory. It may change with any release,
                  so do not read it.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              intervalStartedAt:
                description: When the present `interval` began. A check is due when
                  it is over.
                format: date-time
                type: string
              jobName:
                description: The Job that the conditions are about, for `kubectl logs
                  job/NAME`.
                type: string
              nextRetryAt:
                description: When a failed attempt is tried again.
                format: date-time
                type: string
              nextWindowAt:
                description: When the window opens that an upgrade waits for.
                format: date-time
                type: string
              observedGeneration:
                default: -1
                description: The generation that this status describes, or -1 before
                  the controller has seen any.
                type: integer
              plan:
                description: What the change that waits for approval would do.
                properties:
                  add:
                    description: How many objects would be added.
                    type: integer
                  change:
                    description: How many would be changed.
                    type: integer
                  changes:
                    description: The first of them, removals first. The Job's log
                      has all.
                    items:
                      properties:
                        action:
                          description: What would happen to it.
                          enum:
                          - Add
                          - Change
                          - Remove
                          type: string
                        destructive:
                          description: True for the removal of an object that holds
                            data, such as a PersistentVolumeClaim.
                          type: boolean
                        holds:
                          description: How much would be deleted along with it, as
                            in `214 objects`.
                          type: string
                        hook:
                          description: True if the object is one of the hooks that
                            the chart runs.
                          type: boolean
                        object:
                          description: Its kind and name.
                          type: string
                      required:
                      - action
                      - object
                      type: object
                    type: array
                  chartDigest:
                    description: The digest of its archive, or of its files if it
                      is from Git.
                    type: string
                  chartVersion:
                    description: The version of the chart.
                    type: string
                  commit:
                    description: The Git commit that it is from.
                    type: string
                  id:
                    description: What to set the `helm.kubedex.com/approve` annotation
                      to.
                    type: string
                  jobName:
                    description: The Job whose log has the diff.
                    type: string
                  keep:
                    description: How many objects would leave the release, but stay
                      in the cluster.
                    type: integer
                  kept:
                    description: The first of the objects that would stay in the cluster.
                    items:
                      type: string
                    type: array
                  refuse:
                    description: How many objects the API server refused in a dry
                      run.
                    type: integer
                  relabel:
                    description: How many of the changed objects differ only in their
                      version labels.
                    type: integer
                  remove:
                    description: How many would be removed.
                    type: integer
                  replaces:
                    description: The revision that it would replace. Absent for an
                      install, and if the release already matches the spec.
                    type: integer
                  restart:
                    description: How many workloads would replace their pods. That
                      is no risk by itself.
                    type: integer
                  restarts:
                    description: The first of them.
                    items:
                      type: string
                    type: array
                  risk:
                    description: How many risks the change has.
                    type: integer
                  risks:
                    description: The first of them, with at least one of each kind.
                    items:
                      properties:
                        kind:
                          description: '`DataDeleted`, `ValuesDropped`, `Recreated`,
                            `Refused`, `CrdNarrowed`, `StatefulSetReplaced`, `RightsWidened`,
                            `MajorVersion` or `Downgrade`.'
                          type: string
                        message:
                          description: What would happen to it.
                          type: string
                        object:
                          description: Its kind and name.
                          type: string
                      required:
                      - kind
                      - object
                      - message
                      type: object
                    type: array
                  skip:
                    description: How many objects could not be tried in a dry run.
                    type: integer
                  untried:
                    description: The first of the objects that could not be tried.
                    items:
                      type: string
                    type: array
                required:
                - id
                - chartVersion
                - jobName
                - add
                - change
                - remove
                - changes
                type: object
                x-kubernetes-preserve-unknown-fields: true
              release:
                description: The release that this HelmChart deployed or may have
                  touched.
                properties:
                  appVersion:
                    description: The `appVersion` of the deployed chart.
                    type: string
                  chartVersion:
                    description: The version of the deployed chart.
                    type: string
                  commit:
                    description: The Git commit that the deployed chart came from.
                    type: string
                  name:
                    description: The name of the release.
                    type: string
                  namespace:
                    description: The namespace of the release.
                    type: string
                  previousRevision:
                    description: The last good revision before the newest one.
                    type: integer
                  revision:
                    description: The deployed revision. A plain Helm image does not
                      report it.
                    type: integer
                  workloads:
                    description: Its first Deployments, StatefulSets and DaemonSets.
                      `Healthy` notices if one of these is deleted.
                    items:
                      type: string
                    type: array
                required:
                - name
                - namespace
                type: object
                x-kubernetes-preserve-unknown-fields: true
              status:
                description: '`Queued`, `Running`, `Blocked`, `Succeeded`, `Failed`,
                  `Ignored`, `AwaitingApproval`, `AwaitingWindow`, `Held`, `RolledBack`
                  or `Uninstalling`.'
                type: string
            type: object
            x-kubernetes-preserve-unknown-fields: true
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: 'Helm allows a release name 53 characters: set spec.releaseName,
            or shorten metadata.name'
          rule: size(self.metadata.name) <= 53 || (has(self.spec.releaseName) && self.spec.releaseName
            != '')
    served: true
    storage: true
    subresources:
      status: {}

---
# Source: helm-controller/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: helm-controller:helm-system
  labels:
    app.kubernetes.io/name: helm-controller
    app.kubernetes.io/instance: "helm-controller"
    app.kubernetes.io/version: "0.1.0"
rules:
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
  - apiGroups: [authorization.k8s.io]
    resources: [localsubjectaccessreviews]
    verbs: [create]
  - apiGroups: [apps]
    resources: [deployments, statefulsets, daemonsets]
    verbs: [list, watch]
---
# Source: helm-controller/templates/user-roles.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: helmcharts-view
  labels:
    app.kubernetes.io/name: helm-controller
    app.kubernetes.io/instance: "helm-controller"
    app.kubernetes.io/version: "0.1.0"
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [helm.kubedex.com]
    resources: [helmcharts, helmchartconfigs]
    verbs: [get, list, watch]
---
# Source: helm-controller/templates/user-roles.yaml
# Aggregated into nothing: whoever writes a HelmChart has the rights of the account that its Job runs as.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: helmcharts-edit
  labels:
    app.kubernetes.io/name: helm-controller
    app.kubernetes.io/instance: "helm-controller"
    app.kubernetes.io/version: "0.1.0"
rules:
  - apiGroups: [helm.kubedex.com]
    resources: [helmcharts, helmchartconfigs]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]

---
# Source: helm-controller/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: helm-controller:helm-system
  labels:
    app.kubernetes.io/name: helm-controller
    app.kubernetes.io/instance: "helm-controller"
    app.kubernetes.io/version: "0.1.0"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: helm-controller:helm-system
subjects:
  - kind: ServiceAccount
    name: helm-controller
    namespace: "helm-system"

---
# Source: helm-controller/templates/runner.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  # The role is in the name because a binding's roleRef cannot be changed.
  name: helm-runner:helm-system:cluster-admin
  labels:
    app.kubernetes.io/name: helm-controller
    app.kubernetes.io/instance: "helm-controller"
    app.kubernetes.io/version: "0.1.0"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: cluster-admin
subjects:
  - kind: ServiceAccount
    name: helm-runner
    namespace: "helm-system"
---
# Source: helm-controller/templates/own-rbac.yaml
# What the controller needs in its own namespace, whether or not it watches that one.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: helm-controller-own
  namespace: "helm-system"
  labels:
    app.kubernetes.io/name: helm-controller
    app.kubernetes.io/instance: "helm-controller"
    app.kubernetes.io/version: "0.1.0"
rules:
  # RBAC cannot limit a create by name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [helm-controller]
    verbs: [get, update]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [helm-controller-variables]
    verbs: [get, list, watch]
---
# Source: helm-controller/templates/own-rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: helm-controller-own
  namespace: "helm-system"
  labels:
    app.kubernetes.io/name: helm-controller
    app.kubernetes.io/instance: "helm-controller"
    app.kubernetes.io/version: "0.1.0"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: helm-controller-own
subjects:
  - kind: ServiceAccount
    name: helm-controller
    namespace: "helm-system"

---
# Source: helm-controller/templates/runner.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  # The role is in the name because a binding's roleRef cannot be changed.
  name: helm-runner:default:admin
  namespace: "default"
  labels:
    app.kubernetes.io/name: helm-controller
    app.kubernetes.io/instance: "helm-controller"
    app.kubernetes.io/version: "0.1.0"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: admin
subjects:
  - kind: ServiceAccount
    name: helm-runner
    namespace: "default"

---
# Source: helm-controller/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: helm-controller
  namespace: "helm-system"
  labels:
    app.kubernetes.io/name: helm-controller
    app.kubernetes.io/instance: "helm-controller"
    app.kubernetes.io/version: "0.1.0"
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: helm-controller
      app.kubernetes.io/instance: "helm-controller"
  template:
    metadata:
      labels:
        app.kubernetes.io/name: helm-controller
        app.kubernetes.io/instance: "helm-controller"
        app.kubernetes.io/version: "0.1.0"
    spec:
      serviceAccountName: helm-controller
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: controller
          image: localhost/helm-controller:0.1.0
          imagePullPolicy: IfNotPresent
          env:
            - name: WATCH_NAMESPACE
              value: ""
            - name: WATCH_WORKLOADS
              value: "true"
            - name: WORKLOAD_NAMESPACES
              value: ""
            - name: JOB_IMAGE
              value: localhost/helm-controller-job:0.1.0
            - name: JOB_SERVICE_ACCOUNT
              value: "helm-runner"
            - name: HELM_TIMEOUT
              value: "5m"
            - name: MIN_INTERVAL
              value: "1m"
            - name: MAX_CONCURRENT_JOBS
              value: "10"
            - name: STABLE_REPO_URL
              value: "https://charts.helm.sh/stable"
            - name: DEFAULT_DELETION_POLICY
              value: "Uninstall"
            - name: DEFAULT_APPROVAL
              value: "Automatic"
            - name: CLUSTER_VARIABLES
              value: helm-system/helm-controller-variables
            - name: JOB_DEFAULTS
              value: "{}"
            - name: JOB_USER
              value: Fixed
            - name: BOOTSTRAP_API_SERVER
              value: ""
            - name: ALLOWED_SERVICE_ACCOUNTS
              value: ""
            - name: ALLOWED_JOB_IMAGES
              value: ""
            - name: ALLOWED_JOB_KEYS
              value: ""
            - name: PRIVILEGED_NAMESPACES
              value: ""
            - name: CHART_SELECTOR
              value: ""
            - name: NOTIFICATIONS
              value: "[]"
            - name: NOTIFICATION_DELAY
              value: "30s"
            - name: LEASE_NAME
              value: helm-controller
            - name: LEASE_NAMESPACE
              value: "helm-system"
            - name: POD_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
            - name: LOG_LEVEL
              value: "info"
            - name: LISTEN_PORT
              value: "8080"
          ports:
            - name: http
              containerPort: 8080
          # Probes every second until the controller is up, so that a rollout does not wait out a long period.
          startupProbe:
            httpGet:
              path: /healthz
              port: http
            periodSeconds: 1
            failureThreshold: 120
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
            timeoutSeconds: 5
          readinessProbe:
            httpGet:
              path: /readyz
              port: http
            periodSeconds: 2
            timeoutSeconds: 5
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            limits:
              memory: 512Mi
            requests:
              cpu: 100m
              memory: 160Mi
