# Generated from src/api by `npm run generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: helmchartconfigs.helm.kubedex.com
spec:
  group: helm.kubedex.com
  scope: Namespaced
  names:
    kind: HelmChartConfig
    singular: helmchartconfig
    plural: helmchartconfigs
  versions:
    - name: v1
      served: true
      storage: true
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
                valuesContent:
                  description: Values as YAML text. Helm reads it unchanged, as a values file.
                  type: string
                values:
                  description: Values as an object, above `valuesContent`. A `null` removes the chart's default.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                valuesSecrets:
                  description: Values files in Secrets, lowest first, above `values`.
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
                failurePolicy:
                  description: Replaces the HelmChart's.
                  type: string
                  enum:
                    - retry
                    - rollback
                    - rollbackAndRetry
                    - abort
                    - reinstall
                serverSide:
                  description: Replaces the HelmChart's.
                  enum:
                    - true
                    - false
                    - "true"
                    - "false"
                    - auto
                  x-kubernetes-preserve-unknown-fields: true
                forceConflicts:
                  description: Replaces the HelmChart's.
                  type: boolean
              description: Values above all of the HelmChart's values files, and settings that replace its own.
          description: An overlay for the HelmChart of the same name, for when that one is managed by someone else.
