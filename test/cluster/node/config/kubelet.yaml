apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication:
  x509: { clientCAFile: /run/cluster/pki/ca.crt }
  webhook: { enabled: false }
authorization: { mode: AlwaysAllow }
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
volumePluginDir: /run/volume-plugins
cgroupDriver: cgroupfs
failSwapOn: false
oomScoreAdj: 0
resolvConf: ''
clusterDNS: [10.244.0.1]
clusterDomain: cluster.local
maxPods: 250
kubeAPIQPS: 500
kubeAPIBurst: 1000
# The disk is the machine's, however full, and a collected image could not be pulled again.
imageGCHighThresholdPercent: 100
evictionHard: { nodefs.available: 0%, imagefs.available: 0% }
