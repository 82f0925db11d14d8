# The repository is the one that `npm run cluster:up` serves. On another cluster, name a chart and a repo of your own.
#
#   kubectl apply -f examples/hello.yaml
#   kubectl wait --for=condition=Ready helmchart/hello
apiVersion: helm.kubedex.com/v1
kind: HelmChart
metadata:
  name: hello
spec:
  chart: hello
  repo: http://10.244.0.1:8879
  version: 0.1.0
