# shellcheck shell=bash disable=SC2154
# The node's programs, each run from the state folder.

# Leader election is off because losing the lease, when a test kills the API server, would end the process.
client_flags=(--kubeconfig kubeconfig --leader-elect=false --kube-api-qps 500 --kube-api-burst 1000)

run_etcd() {
  # etcd 3.4 cannot report progress on request; without this interval a watch with no resourceVersion gets a 504.
  # Each report wakes the cache of every resource, and such a watch waits 3 s at most.
  local interval=500ms
  [[ -z $THRIFTY ]] || interval=1500ms
  exec etcd --data-dir etcd --unsafe-no-fsync --experimental-watch-progress-notify-interval "$interval"
}

run_containerd() { exec containerd --config config/containerd.toml; }

run_chart_repository() {
  mkdir charts
  chown --reference . charts
  exec busybox httpd -f -v -p "$node_ip:$chart_port" -h charts
}

run_dns() { exec coredns -conf config/Corefile; }

keep_running_apiserver() {
  while true; do
    kube-apiserver --etcd-servers http://127.0.0.1:2379 \
      --advertise-address "$node_ip" --service-cluster-ip-range "$services" \
      --authorization-mode RBAC --client-ca-file pki/ca.crt \
      --tls-cert-file pki/apiserver.crt --tls-private-key-file pki/apiserver.key \
      --service-account-key-file pki/sa.pub --service-account-signing-key-file pki/sa.key \
      --service-account-issuer https://kubernetes.default.svc \
      --kubelet-client-certificate pki/apiserver-kubelet-client.crt --kubelet-client-key pki/apiserver-kubelet-client.key \
      --kubelet-preferred-address-types InternalIP \
      --audit-policy-file config/audit-policy.yaml --audit-log-path logs/audit.log --audit-log-maxsize 4096 &
    echo $! >apiserver.pid
    wait $! || sleep 0.5
  done
}

run_controller_manager() {
  exec kube-controller-manager "${client_flags[@]}" --flex-volume-plugin-dir /run/volume-plugins \
    --service-account-private-key-file pki/sa.key --root-ca-file pki/ca.crt
}

run_scheduler() { exec kube-scheduler "${client_flags[@]}"; }

run_kubelet() { exec kubelet --config config/kubelet.yaml --kubeconfig kubeconfig --node-ip "$node_ip"; }

run_proxy() {
  # The zeros keep it from changing the machine's kernel settings.
  exec kube-proxy --kubeconfig kubeconfig --proxy-mode iptables --oom-score-adj 0 --conntrack-max-per-core 0 \
    --conntrack-tcp-timeout-established 0 --conntrack-tcp-timeout-close-wait 0
}
