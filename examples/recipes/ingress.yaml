apiVersion: helm.kubedex.com/v1
kind: HelmChart
metadata:
  name: cert-manager
spec:
  chart: cert-manager
  repo: oci://quay.io/jetstack/charts
  version: v1.21.1
  targetNamespace: cert-manager
  values:
    crds:
      enabled: true
---
apiVersion: helm.kubedex.com/v1
kind: HelmChart
metadata:
  name: traefik
spec:
  chart: traefik
  repo: https://traefik.github.io/charts
  version: 41.3.0
  targetNamespace: traefik
  dependsOn:
    - name: cert-manager
