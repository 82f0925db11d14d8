apiVersion: helm.kubedex.com/v1
kind: HelmChart
metadata:
  name: monitoring
spec:
  chart: kube-prometheus-stack
  repo: https://prometheus-community.github.io/helm-charts
  version: 88.x
  targetNamespace: monitoring
  crdPolicy: Update
  approval: Manual
  interval: 6h
  timeout: 15m
