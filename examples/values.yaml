# The ways to give values, lowest precedence first.
apiVersion: helm.kubedex.com/v1
kind: HelmChart
metadata:
  name: hello-values
spec:
  chart: hello
  repo: http://10.244.0.1:8879
  version: 0.1.0
  # A values file, which reaches Helm unchanged.
  valuesContent: |
    replicas: 1
    message: Hello from valuesContent
  # Keys are Helm paths. Numbers, booleans, lists and maps keep their types.
  set:
    replicas: 2
  # Always strings. A backslash keeps a dot inside a key.
  setString:
    podLabels.example\.test/public: 'true'
