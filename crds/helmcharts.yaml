# Generated from src/api by `npm run generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: helmcharts.helm.kubedex.com
spec:
  group: helm.kubedex.com
  scope: Namespaced
  names:
    kind: HelmChart
    singular: helmchart
    plural: helmcharts
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Chart
          type: string
          jsonPath: .spec.chart
        - name: Version
          type: string
          jsonPath: .status.release.chartVersion
        - name: Revision
          type: integer
          jsonPath: .status.release.revision
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: Healthy
          type: string
          jsonPath: .status.conditions[?(@.type=="Healthy")].status
        - name: Drifted
          type: string
          jsonPath: .status.conditions[?(@.type=="Drifted")].status
        - name: Target
          type: string
          jsonPath: .status.release.namespace
          priority: 1
        - name: Job
          type: string
          jsonPath: .status.jobName
          priority: 1
        - name: Message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
      schema:
        openAPIV3Schema:
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
              properties: {}
            spec:
              type: object
              properties:
                chart:
                  description: "The chart: a name in `repo`, `stable/NAME`, an `oci://` reference, the URL of an archive or a folder in
                    `git`."
                  type: string
                  maxLength: 2048
                  x-kubernetes-validations:
                    - rule: "!self.trim().startsWith('-')"
                      message: must not start with "-"
                repo:
                  description: The URL of the repository (`https://`, `oci://`, `s3://`, ...), or `stable`.
                  type: string
                  maxLength: 2048
                git:
                  description: A Git repository, in place of `repo` and `version`. `chart` is the folder, by default the top one.
                  type: object
                  properties:
                    url:
                      type: string
                      maxLength: 2048
                      description: "The repository: `https://`, `http://`, `ssh://` or `USER@HOST:PATH`."
                    ref:
                      description: "A branch, a tag, a whole commit hash or a range over tags. Default: the repository's HEAD."
                      type: string
                      maxLength: 256
                  required:
                    - url
                chartContent:
                  description: A chart archive (.tgz) in base64. It takes the place of `chart`, `repo` and `version`.
                  type: string
                version:
                  description: "The chart version, a range or a template, in quotes. Default: the newest. A range stays pinned until the
                    source changes, a check finds a newer version, or the `helm.kubedex.com/run` annotation asks for the
                    latest."
                  type: string
                  maxLength: 256
                authSecret:
                  description: A Secret with `username` and `password`, or `tls.crt` and `tls.key`. For S3, `AWS_ACCESS_KEY_ID` and
                    `AWS_SECRET_ACCESS_KEY`. For Git, also `token`, `bearerToken`, or `identity` and `known_hosts`.
                  type: object
                  properties:
                    name:
                      type: string
                      minLength: 1
                      maxLength: 253
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?$
                      description: Its name, in the HelmChart's namespace.
                  required:
                    - name
                authPassCredentials:
                  description: "Also send the credentials to other hosts that the index or a Git chart's dependencies name. Default:
                    false."
                  type: boolean
                dockerRegistrySecret:
                  description: A Secret with `.dockerconfigjson`, for an OCI registry.
                  type: object
                  properties:
                    name:
                      type: string
                      minLength: 1
                      maxLength: 253
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?$
                      description: Its name, in the HelmChart's namespace.
                  required:
                    - name
                repoCA:
                  description: The certificates, in PEM, that the source must be signed by.
                  type: string
                repoCAConfigMap:
                  description: A ConfigMap whose entries are more such certificates.
                  type: object
                  properties:
                    name:
                      type: string
                      minLength: 1
                      maxLength: 253
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?$
                      description: Its name, in the HelmChart's namespace.
                  required:
                    - name
                insecureSkipTLSVerify:
                  description: "Accept any certificate from the source. Default: false."
                  type: boolean
                plainHTTP:
                  description: "Speak HTTP to an OCI registry. Default: false."
                  type: boolean
                verify:
                  description: Use the chart only if it is signed with one of these keys.
                  type: object
                  properties:
                    provider:
                      type: string
                      enum:
                        - cosign
                        - pgp
                      description: "`cosign` for a registry, or `pgp` for Helm's provenance files."
                    secretName:
                      type: string
                      minLength: 1
                      maxLength: 253
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?$
                      description: A Secret whose entries hold the public keys. One valid signature is enough.
                  required:
                    - provider
                    - secretName
                s3:
                  description: Where an `s3://` source is.
                  type: object
                  properties:
                    endpoint:
                      description: The URL of an S3 service other than AWS.
                      type: string
                      maxLength: 2048
                      pattern: ^https?:\/\/[^@\s]+$
                    region:
                      description: "The bucket's region. Default: the SDK's, or else us-east-1."
                      type: string
                      maxLength: 64
                      pattern: ^[\w-]+$
                targetNamespace:
                  description: "The namespace of the release. Default: the HelmChart's own. Fixed once deployed."
                  type: string
                  maxLength: 63
                  pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?)?$
                releaseName:
                  description: "The name of the release. Default: the HelmChart's name. Fixed once deployed."
                  type: string
                  maxLength: 53
                  pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?$
                createNamespace:
                  description: "Create `targetNamespace` if it is missing. Default: true."
                  type: boolean
                valuesFiles:
                  description: Paths of values files from the chart's folder, lowest first, below all other values. In Git, they may be
                    anywhere in the repository.
                  maxItems: 32
                  type: array
                  items:
                    type: string
                    maxLength: 1024
                valuesContent:
                  description: Values as YAML text. Helm reads it unchanged, as a values file.
                  type: string
                values:
                  description: Values as an object, above `valuesContent`. A `null` removes the chart's default.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                valuesTemplate:
                  description: Values whose strings are Handlebars templates over the cluster's variables, above `values`.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                valuesFrom:
                  description: Values files, lowest first, above `valuesTemplate`.
                  maxItems: 32
                  type: array
                  items:
                    type: object
                    properties:
                      kind:
                        type: string
                        enum:
                          - ConfigMap
                          - Secret
                        description: What holds the file.
                      name:
                        type: string
                        minLength: 1
                        maxLength: 253
                        pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?$
                        description: Its name, in the HelmChart's namespace.
                      key:
                        description: "The entry. Default: `values.yaml`."
                        type: string
                        maxLength: 253
                        pattern: ^[-._a-zA-Z0-9]+$
                      optional:
                        description: "Go on without it if the object or the entry is missing. Default: false."
                        type: boolean
                      base:
                        description: "Put it below `valuesContent` and `values`, as Flux does. Default: false."
                        type: boolean
                      targetPath:
                        description: A Helm path. The entry is set there as one string, byte for byte, above all other values.
                        type: string
                        maxLength: 1024
                    required:
                      - kind
                      - name
                valuesSecrets:
                  description: Values files in Secrets, lowest first, above `valuesFrom`.
                  maxItems: 32
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        minLength: 1
                        maxLength: 253
                        pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?$
                        description: Its name, in the HelmChart's namespace.
                      keys:
                        description: "The entries, lowest first. Default: `values.yaml`."
                        maxItems: 32
                        type: array
                        items:
                          type: string
                          maxLength: 253
                          pattern: ^[-._a-zA-Z0-9]+$
                      ignoreUpdates:
                        description: "A change of the Secret causes no upgrade, and it may be missing. Default: false."
                        type: boolean
                    required:
                      - name
                decryption:
                  description: Decrypts, inside the Job, each values file that SOPS has encrypted.
                  type: object
                  properties:
                    secretName:
                      type: string
                      minLength: 1
                      maxLength: 253
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?$
                      description: A Secret whose entries hold age keys.
                  required:
                    - secretName
                set:
                  description: Values by Helm path, such as `hosts[0].name`, above all values files. Numbers, booleans, lists and maps
                    keep their types, and the strings `true`, `false` and `null` are typed. Any other string arrives
                    byte for byte.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                setString:
                  description: Like `set` and above it, but every value is a string and arrives byte for byte.
                  type: object
                  additionalProperties:
                    type: string
                postRenderers:
                  description: Changes to the rendered objects, in order. One that matches no object fails the Job.
                  maxItems: 64
                  type: array
                  items:
                    type: object
                    properties:
                      kustomize:
                        description: What Kustomize does to the objects.
                        type: object
                        properties:
                          patches:
                            description: Patches, in order.
                            maxItems: 64
                            type: array
                            items:
                              type: object
                              properties:
                                patch:
                                  type: string
                                  description: A strategic merge patch or a JSON Patch, as YAML text.
                                target:
                                  description: "The objects to patch. A JSON Patch needs it. Default: the object that the patch names."
                                  type: object
                                  properties:
                                    group:
                                      description: The API group, as a regular expression.
                                      type: string
                                    version:
                                      description: The API version, as a regular expression.
                                      type: string
                                    kind:
                                      description: The kind, as a regular expression.
                                      type: string
                                    name:
                                      description: The name, as a regular expression.
                                      type: string
                                    namespace:
                                      description: The namespace, as a regular expression. An object that names none has the release's.
                                      type: string
                                    labelSelector:
                                      description: A selector over its labels.
                                      type: string
                                    annotationSelector:
                                      description: A selector over its annotations.
                                      type: string
                              required:
                                - patch
                          images:
                            description: Images to replace, after the patches.
                            maxItems: 64
                            type: array
                            items:
                              type: object
                              properties:
                                name:
                                  type: string
                                  description: The image as the chart has it, without a tag.
                                newName:
                                  description: The name that replaces it.
                                  type: string
                                newTag:
                                  description: The tag that replaces its own.
                                  type: string
                                digest:
                                  description: The digest that replaces its tag.
                                  type: string
                              required:
                                - name
                commonMetadata:
                  description: Set on each object after `postRenderers`, but not on a workload's pod template.
                  type: object
                  properties:
                    labels:
                      description: Labels.
                      type: object
                      additionalProperties:
                        type: string
                    annotations:
                      description: Annotations.
                      type: object
                      additionalProperties:
                        type: string
                timeout:
                  description: "How long each hook and the rollout may take: whole seconds or a duration such as `10m`, at most 24h.
                    Default: the controller's `HELM_TIMEOUT`."
                  x-kubernetes-int-or-string: true
                  pattern: ^([0-9]+|(([0-9]*\.?[0-9]+)(ns|us|µs|ms|s|m|h))+)$
                  maxLength: 32
                  minimum: 1
                wait:
                  description: "Become Ready only once the workloads are healthy. Default: true."
                  type: boolean
                waitStrategy:
                  description: "`legacy` waits for no custom resource, unless `healthCheckExprs` has a rule for it. Default: `watcher`."
                  type: string
                  enum:
                    - watcher
                    - legacy
                waitForJobs:
                  description: "Also wait until the chart's Jobs have completed. Default: true."
                  type: boolean
                healthCheckExprs:
                  description: "CEL rules that say when a custom resource is healthy. Default: its conditions tell."
                  maxItems: 16
                  type: array
                  items:
                    type: object
                    properties:
                      apiVersion:
                        type: string
                        minLength: 1
                        maxLength: 320
                        description: The API of the objects. Only its group counts.
                      kind:
                        description: "Their kind. Default: every kind of the group."
                        type: string
                        maxLength: 63
                      inProgress:
                        description: If this is true, the wait goes on. It is asked first.
                        type: string
                        maxLength: 1024
                      failed:
                        description: If this is true, the rollout has failed. It is asked second.
                        type: string
                        maxLength: 1024
                      current:
                        type: string
                        maxLength: 1024
                        description: If this is true, the object is healthy. Otherwise the wait goes on.
                    required:
                      - apiVersion
                      - current
                soak:
                  description: "How long a new revision must stay healthy before it is good and the HelmChart is Ready: at most 1h.
                    Default: no soak."
                  x-kubernetes-int-or-string: true
                  pattern: ^([0-9]+|(([0-9]*\.?[0-9]+)(ns|us|µs|ms|s|m|h))+)$
                  maxLength: 32
                  minimum: 1
                disableHooks:
                  description: "Run none of the chart's hooks in an install, upgrade, rollback or uninstall. Default: false."
                  type: boolean
                skipSchemaValidation:
                  description: "Do not check the values against the chart's schema. Default: false."
                  type: boolean
                ignore:
                  default: false
                  description: Run no install, upgrade, rollback or check. Deleting the HelmChart still follows `deletionPolicy`.
                  type: boolean
                ignoreWhen:
                  description: A template that gives true or false, such as `{{ne cluster.env "prod"}}`. True acts like `ignore`.
                  type: string
                  maxLength: 4096
                jobImage:
                  description: "The image that runs Helm; its entrypoint must take Helm's arguments. Default: `JOB_IMAGE`."
                  type: string
                  maxLength: 512
                failurePolicy:
                  description: "What follows a failed install, upgrade, test or soak. None of them deletes data. Default: `retry`."
                  type: string
                  enum:
                    - retry
                    - rollback
                    - rollbackAndRetry
                    - abort
                    - reinstall
                cleanupOnFail:
                  description: "Delete the objects that a failed upgrade has created, except those that hold data. Default: false."
                  type: boolean
                backOffLimit:
                  description: "How many retries before the chart is Stalled. Default: no limit."
                  type: integer
                  minimum: 0
                maxHistory:
                  description: "How many revisions Helm keeps; 0 is all. Default: 10."
                  type: integer
                  minimum: 0
                takeOwnership:
                  description: "Adopt objects that already exist, and a release of this name that holds another chart. Default: false."
                  type: boolean
                overrideManagers:
                  description: Field managers, such as `kubectl-client-side-apply`, whose fields in the release's objects are removed
                    unless the chart sets them. Needs Helm 4. A change of the list runs an upgrade.
                  maxItems: 32
                  type: array
                  items:
                    type: string
                    minLength: 1
                    maxLength: 128
                serverSide:
                  description: Whether Helm 4 uses server-side apply. `auto` (default) does for a new release, and keeps the method of an
                    old one.
                  enum:
                    - true
                    - false
                    - "true"
                    - "false"
                    - auto
                  x-kubernetes-preserve-unknown-fields: true
                forceConflicts:
                  description: "With server-side apply, take back a field that another manager has changed. Default: true."
                  type: boolean
                forceReplace:
                  description: "Update each object by replacing all of it. This turns server-side apply off. Default: false."
                  type: boolean
                deletionPolicy:
                  description: "What deleting the HelmChart does. `Uninstall` removes the release and leaves its data, `Purge` deletes the
                    data too, and `Orphan` leaves everything. Default: the controller's `DEFAULT_DELETION_POLICY`."
                  type: string
                  enum:
                    - Uninstall
                    - Purge
                    - Orphan
                deletionProtection:
                  description: "Refuse to delete the HelmChart. Default: false."
                  type: boolean
                serviceAccountName:
                  description: "The account, in the HelmChart's namespace, whose rights the Job has. Default: `JOB_SERVICE_ACCOUNT`."
                  type: string
                  maxLength: 253
                  pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?$
                job:
                  description: Settings of the Job's pod, above the controller's `JOB_DEFAULTS`.
                  type: object
                  properties:
                    labels:
                      type: object
                      additionalProperties:
                        type: string
                      description: Labels of the pod.
                    annotations:
                      type: object
                      additionalProperties:
                        type: string
                      description: Annotations of the pod.
                    resources:
                      type: object
                      properties:
                        requests:
                          description: As in a container.
                          type: object
                          additionalProperties:
                            x-kubernetes-preserve-unknown-fields: true
                        limits:
                          description: As in a container.
                          type: object
                          additionalProperties:
                            x-kubernetes-preserve-unknown-fields: true
                      description: Naming a resource replaces the controller's default request and limit for it.
                    nodeSelector:
                      type: object
                      additionalProperties:
                        type: string
                      description: As in a pod.
                    tolerations:
                      type: array
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      description: As in a pod, and added to the controller's defaults.
                    affinity:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      description: As in a pod.
                    priorityClassName:
                      type: string
                      maxLength: 253
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?$
                      description: As in a pod.
                    imagePullSecrets:
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            type: string
                            maxLength: 253
                            pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?$
                            description: A Secret.
                        required:
                          - name
                      description: As in a pod, and added to the controller's defaults.
                    imagePullPolicy:
                      type: string
                      enum:
                        - Always
                        - IfNotPresent
                        - Never
                      description: As in a container.
                    env:
                      maxItems: 100
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            type: string
                            minLength: 1
                            description: Its name.
                          value:
                            description: Its value. `$(VAR)` is not expanded.
                            type: string
                          valueFrom:
                            description: Where its value comes from, as in a container's `env`.
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                        required:
                          - name
                      description: Environment variables, above the controller's defaults.
                podSecurityContext:
                  description: Fields of the pod's security context. Those that PodSecurity `restricted` forbids need the admin's
                    permission.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                securityContext:
                  description: The same, for the container's.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                bootstrap:
                  description: Run on the host's network, even of a node that is not ready, as a CNI chart must. Needs the admin's
                    permission.
                  type: boolean
                driver:
                  description: "Where Helm stores the release, secret values included. It cannot be changed. For `configmap`, your own
                    `helm` needs `HELM_DRIVER=configmap`. Default: `secret`."
                  type: string
                  enum:
                    - secret
                    - configmap
                helmVersion:
                  description: The Helm that the chart expects. The image decides; a mismatch gives a Warning event.
                  type: string
                  enum:
                    - ""
                    - v3
                    - v4
                dependsOn:
                  description: HelmCharts that must be Ready before this one runs, and that are uninstalled only after it.
                  maxItems: 64
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        minLength: 1
                        maxLength: 253
                        pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?$
                        description: Its name.
                      namespace:
                        description: "Its namespace. Default: this HelmChart's."
                        type: string
                        maxLength: 63
                        pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?)?$
                    required:
                      - name
                approval:
                  description: "Which changes are planned, and wait until the `helm.kubedex.com/approve` annotation names the plan's id:
                    all (`Manual`), those with a risk (`Risky`), or only those that would lose data or recreate an
                    object (`Automatic`). Default: the controller's `DEFAULT_APPROVAL`."
                  type: string
                  enum:
                    - Automatic
                    - Risky
                    - Manual
                windows:
                  description: "An upgrade starts only while one of these is open. Default: at any time."
                  maxItems: 16
                  type: array
                  items:
                    type: object
                    properties:
                      start:
                        type: string
                        maxLength: 128
                        description: When it opens, as a cron expression of five fields, such as `0 2 * * 1-5`.
                      duration:
                        x-kubernetes-int-or-string: true
                        pattern: ^([0-9]+|(([0-9]*\.?[0-9]+)(ns|us|µs|ms|s|m|h))+)$
                        maxLength: 32
                        minimum: 1
                        description: "How long it stays open: whole seconds or a duration such as `2h`, at most 168h."
                      timeZone:
                        description: "The zone of `start`, such as `Europe/Berlin`. Default: UTC."
                        type: string
                        maxLength: 64
                    required:
                      - start
                      - duration
                interval:
                  description: "How often to look for a newer chart and for drift, at most 24h. A value below the controller's
                    `MIN_INTERVAL` is raised to it. Default: never."
                  x-kubernetes-int-or-string: true
                  pattern: ^([0-9]+|(([0-9]*\.?[0-9]+)(ns|us|µs|ms|s|m|h))+)$
                  maxLength: 32
                  minimum: 1
                driftPolicy:
                  description: "What each check does about objects that differ from the release. Needs `interval`. Default: `Ignore`."
                  type: string
                  enum:
                    - Ignore
                    - Detect
                    - Correct
                driftIgnore:
                  description: What may differ without being drift.
                  maxItems: 64
                  type: array
                  items:
                    type: object
                    properties:
                      kind:
                        description: Only objects of this kind.
                        type: string
                      name:
                        description: Only objects of this name.
                        type: string
                      paths:
                        description: "JSON Pointers, such as `/spec/replicas`. Default: the whole object."
                        maxItems: 64
                        type: array
                        items:
                          type: string
                          pattern: ^\/
                      keepOnUpgrade:
                        description: "Also keep the live values of `paths` in an upgrade, which would otherwise set the chart's. Default:
                          false."
                        type: boolean
                    x-kubernetes-validations:
                      - rule: "!has(self.keepOnUpgrade) || !self.keepOnUpgrade || (has(self.paths) && size(self.paths) > 0)"
                        message: keepOnUpgrade needs paths
                crdPolicy:
                  description: Unset, missing CRDs of the chart's crds/ are created, and an upgrade updates those that only this release
                    has written. `Create` writes only at install, `Update` writes all, and `Skip` none. None is ever
                    deleted.
                  type: string
                  enum:
                    - Create
                    - Update
                    - Skip
                test:
                  description: "Run `helm test` after each install or upgrade. Its failure follows `failurePolicy`. Default: false."
                  type: boolean
              x-kubernetes-validations:
                - rule: has(self.chart) || has(self.chartContent) || has(self.git)
                  message: spec.chart, spec.git or spec.chartContent is required
                - rule: "!has(self.driftPolicy) || self.driftPolicy == 'Ignore' || has(self.interval)"
                  message: spec.driftPolicy needs spec.interval, which says how often to check
                - rule: "(has(self.driver) ? self.driver : 'secret') == (has(oldSelf.driver) ? oldSelf.driver : 'secret')"
                  message: "spec.driver cannot be changed: Helm would no longer find the release"
              description: The release that should exist.
            status:
              type: object
              properties:
                observedGeneration:
                  type: integer
                  default: -1
                  description: The generation that this status describes, or -1 before the controller has seen any.
                status:
                  type: string
                  description: "`Queued`, `Running`, `Blocked`, `Succeeded`, `Failed`, `Ignored`, `AwaitingApproval`, `AwaitingWindow`,
                    `Held`, `RolledBack` or `Uninstalling`."
                conditions:
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                        description: "`Ready`, `Reconciling`, `Stalled`, `Failed`, `Healthy` or `Drifted`."
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                        description: Whether the condition holds.
                      reason:
                        type: string
                        description: Why, in one word.
                      message:
                        type: string
                        description: Why, in full.
                      observedGeneration:
                        type: integer
                        description: The generation that the condition describes.
                      lastTransitionTime:
                        type: string
                        format: date-time
                        description: When `status` last changed.
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - observedGeneration
                      - lastTransitionTime
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                  description: The conditions, as kstatus defines them.
                jobName:
                  type: string
                  description: The Job that the conditions are about, for `kubectl logs job/NAME`.
                release:
                  type: object
                  properties:
                    name:
                      type: string
                      description: The name of the release.
                    namespace:
                      type: string
                      description: The namespace of the release.
                    revision:
                      description: The deployed revision. A plain Helm image does not report it.
                      type: integer
                    chartVersion:
                      description: The version of the deployed chart.
                      type: string
                    appVersion:
                      description: The `appVersion` of the deployed chart.
                      type: string
                    commit:
                      description: The Git commit that the deployed chart came from.
                      type: string
                    previousRevision:
                      description: The last good revision before the newest one.
                      type: integer
                    workloads:
                      description: Its first Deployments, StatefulSets and DaemonSets. `Healthy` notices if one of these is deleted.
                      type: array
                      items:
                        type: string
                  required:
                    - name
                    - namespace
                  x-kubernetes-preserve-unknown-fields: true
                  description: The release that this HelmChart deployed or may have touched.
                plan:
                  type: object
                  properties:
                    id:
                      type: string
                      description: What to set the `helm.kubedex.com/approve` annotation to.
                    chartVersion:
                      type: string
                      description: The version of the chart.
                    chartDigest:
                      description: The digest of its archive, or of its files if it is from Git.
                      type: string
                    commit:
                      description: The Git commit that it is from.
                      type: string
                    jobName:
                      type: string
                      description: The Job whose log has the diff.
                    replaces:
                      description: The revision that it would replace. Absent for an install, and if the release already matches the spec.
                      type: integer
                    add:
                      type: integer
                      description: How many objects would be added.
                    change:
                      type: integer
                      description: How many would be changed.
                    remove:
                      type: integer
                      description: How many would be removed.
                    relabel:
                      description: How many of the changed objects differ only in their version labels.
                      type: integer
                    keep:
                      description: How many objects would leave the release, but stay in the cluster.
                      type: integer
                    refuse:
                      description: How many objects the API server refused in a dry run.
                      type: integer
                    skip:
                      description: How many objects could not be tried in a dry run.
                      type: integer
                    changes:
                      type: array
                      items:
                        type: object
                        properties:
                          action:
                            type: string
                            enum:
                              - Add
                              - Change
                              - Remove
                            description: What would happen to it.
                          object:
                            type: string
                            description: Its kind and name.
                          destructive:
                            description: True for the removal of an object that holds data, such as a PersistentVolumeClaim.
                            type: boolean
                          holds:
                            description: How much would be deleted along with it, as in `214 objects`.
                            type: string
                          hook:
                            description: True if the object is one of the hooks that the chart runs.
                            type: boolean
                        required:
                          - action
                          - object
                      description: The first of them, removals first. The Job's log has all.
                    kept:
                      description: The first of the objects that would stay in the cluster.
                      type: array
                      items:
                        type: string
                    untried:
                      description: The first of the objects that could not be tried.
                      type: array
                      items:
                        type: string
                    risk:
                      description: How many risks the change has.
                      type: integer
                    risks:
                      description: The first of them, with at least one of each kind.
                      type: array
                      items:
                        type: object
                        properties:
                          kind:
                            type: string
                            description: "`DataDeleted`, `ValuesDropped`, `Recreated`, `Refused`, `CrdNarrowed`, `StatefulSetReplaced`,
                              `RightsWidened`, `MajorVersion` or `Downgrade`."
                          object:
                            type: string
                            description: Its kind and name.
                          message:
                            type: string
                            description: What would happen to it.
                        required:
                          - kind
                          - object
                          - message
                    restart:
                      description: How many workloads would replace their pods. That is no risk by itself.
                      type: integer
                    restarts:
                      description: The first of them.
                      type: array
                      items:
                        type: string
                  required:
                    - id
                    - chartVersion
                    - jobName
                    - add
                    - change
                    - remove
                    - changes
                  x-kubernetes-preserve-unknown-fields: true
                  description: What the change that waits for approval would do.
                check:
                  type: object
                  properties:
                    at:
                      type: string
                      format: date-time
                      description: When it ended.
                    error:
                      description: Why it failed.
                      type: string
                    warning:
                      description: What it could not do, or would not follow.
                      type: string
                    release:
                      description: Set if the release was gone, or its newest revision was not made from the spec.
                      type: string
                      enum:
                        - Missing
                        - Changed
                    drift:
                      description: What had drifted, if it looked.
                      type: object
                      properties:
                        count:
                          type: integer
                          description: How many objects had drifted.
                        objects:
                          type: array
                          items:
                            type: string
                          description: The first of them, each with its fields.
                        corrected:
                          description: Whether they were repaired.
                          type: boolean
                        errors:
                          description: The first of the objects that could not be checked or repaired, each with the cause.
                          type: array
                          items:
                            type: string
                      required:
                        - count
                        - objects
                  required:
                    - at
                  description: The last check that `interval` ran.
                intervalStartedAt:
                  type: string
                  format: date-time
                  description: When the present `interval` began. A check is due when it is over.
                nextWindowAt:
                  type: string
                  format: date-time
                  description: When the window opens that an upgrade waits for.
                failures:
                  type: integer
                  description: How many attempts in a row have failed since the last change.
                nextRetryAt:
                  type: string
                  format: date-time
                  description: When a failed attempt is tried again.
                history:
                  type: array
                  items:
                    type: object
                    properties:
                      jobName:
                        type: string
                        description: The Job.
                      action:
                        type: string
                        enum:
                          - Apply
                          - Uninstall
                          - Plan
                          - Check
                          - Rollback
                        description: Apply installs or upgrades.
                      generation:
                        type: integer
                        description: The generation that the Job was made from.
                      trigger:
                        type: string
                        enum:
                          - Edit
                          - Reference
                          - Run
                          - Check
                          - Rollback
                          - Deletion
                          - Interval
                          - Drift
                        description: What caused it. `Reference` is a change of a Secret, a ConfigMap or a variable. `Check` is a newer chart or
                          a changed release that a check found. `Interval` and `Drift` cause a check that repairs.
                      result:
                        type: string
                        description: "`Succeeded`, `Cancelled`, or the reason of the failure."
                      revision:
                        description: The revision that a success deployed.
                        type: integer
                      fromVersion:
                        description: The chart version that was deployed before.
                        type: string
                      chartVersion:
                        description: The chart version that it deployed, planned or tried.
                        type: string
                      add:
                        description: How many objects a success added to the manifest.
                        type: integer
                      change:
                        description: How many it changed there, or repaired.
                        type: integer
                      remove:
                        description: How many it removed.
                        type: integer
                      plan:
                        description: The id of the plan that it made, or of the approved plan that it applied.
                        type: string
                      approvedBy:
                        description: Who approved that plan, if they gave their name.
                        type: string
                      approvedInAdvance:
                        description: True if the annotation `approve-risks` approved it.
                        type: boolean
                      finishedAt:
                        type: string
                        format: date-time
                        description: When the controller saw the result.
                    required:
                      - jobName
                      - action
                      - generation
                      - result
                      - finishedAt
                  description: The last 10 installs, upgrades and rollbacks, and the last 5 other results, newest first.
                internal:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  description: The controller's own memory. It may change with any release, so do not read it.
              x-kubernetes-preserve-unknown-fields: true
              description: What the controller did and saw.
              default:
                observedGeneration: -1
          required:
            - spec
          x-kubernetes-validations:
            - rule: size(self.metadata.name) <= 53 || (has(self.spec.releaseName) && self.spec.releaseName != '')
              message: "Helm allows a release name 53 characters: set spec.releaseName, or shorten metadata.name"
          description: A Helm release, which the controller installs, upgrades and uninstalls in Jobs.
