apiVersion: helm.kubedex.com/v1
kind: HelmChart
metadata:
  name: podinfo
spec:
  chart: podinfo
  repo: https://stefanprodan.github.io/podinfo
  version: 6.x
  values:
    replicaCount: 2
