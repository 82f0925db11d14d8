# Generated from src/api by `npm run generate`.
nameReference:
  - version: v1
    kind: ConfigMap
    fieldSpecs:
      - group: helm.kubedex.com
        kind: HelmChart
        path: spec/repoCAConfigMap/name
      - group: helm.kubedex.com
        kind: HelmChart
        path: spec/valuesFrom/name
      - group: helm.kubedex.com
        kind: HelmChart
        path: spec/job/env/valueFrom/configMapKeyRef/name
  - group: helm.kubedex.com
    version: v1
    kind: HelmChart
    fieldSpecs:
      - group: helm.kubedex.com
        kind: HelmChart
        path: spec/dependsOn
  - version: v1
    kind: Secret
    fieldSpecs:
      - group: helm.kubedex.com
        kind: HelmChart
        path: spec/authSecret/name
      - group: helm.kubedex.com
        kind: HelmChart
        path: spec/dockerRegistrySecret/name
      - group: helm.kubedex.com
        kind: HelmChart
        path: spec/verify/secretName
      - group: helm.kubedex.com
        kind: HelmChart
        path: spec/valuesFrom/name
      - group: helm.kubedex.com
        kind: HelmChart
        path: spec/valuesSecrets/name
      - group: helm.kubedex.com
        kind: HelmChart
        path: spec/decryption/secretName
      - group: helm.kubedex.com
        kind: HelmChart
        path: spec/job/imagePullSecrets/name
      - group: helm.kubedex.com
        kind: HelmChart
        path: spec/job/env/valueFrom/secretKeyRef/name
      - group: helm.kubedex.com
        kind: HelmChartConfig
        path: spec/valuesSecrets/name
  - version: v1
    kind: ServiceAccount
    fieldSpecs:
      - group: helm.kubedex.com
        kind: HelmChart
        path: spec/serviceAccountName
