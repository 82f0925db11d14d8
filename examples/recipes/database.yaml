apiVersion: helm.kubedex.com/v1
kind: HelmChart
metadata:
  name: postgres
spec:
  chart: postgres
  repo: https://groundhog2k.github.io/helm-charts
  version: 1.6.7
  targetNamespace: database
  deletionPolicy: Orphan
  values:
    storage:
      requestedSize: 8Gi
  valuesSecrets:
    - name: postgres-values
