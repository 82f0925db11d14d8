apiVersion: helm.kubedex.com/v1
kind: HelmChart
metadata:
  name: shop
spec:
  chart: shop
  repo: oci://registry.example.com/charts
  version: 1.2.3
  dockerRegistrySecret:
    name: registry-login
