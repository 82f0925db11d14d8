# Three charts that come up as database, backend, frontend, whatever their order here, and go down in reverse.
#
#   kubectl apply -f examples/stack.yaml
#   kubectl wait --for=condition=Ready --timeout=2m -f examples/stack.yaml
#   kubectl delete -f examples/stack.yaml
apiVersion: helm.kubedex.com/v1
kind: HelmChart
metadata:
  name: backend
spec:
  chart: hello
  repo: http://10.244.0.1:8879
  dependsOn:
    - name: database
---
apiVersion: helm.kubedex.com/v1
kind: HelmChart
metadata:
  name: frontend
spec:
  chart: hello
  repo: http://10.244.0.1:8879
  dependsOn:
    - name: backend
---
apiVersion: helm.kubedex.com/v1
kind: HelmChart
metadata:
  name: database
spec:
  chart: hello
  repo: http://10.244.0.1:8879
