# A member of team-a applies this, once an admin has applied access.yaml.
apiVersion: helm.kubedex.com/v1
kind: HelmChart
metadata:
  name: shop
spec:
  chart: hello
  repo: http://10.244.0.1:8879
  serviceAccountName: deployer
