# shellcheck shell=bash disable=SC2154 # see settings.sh
# etcd, the API server, the controllers and DNS, all on the control host.

make_credentials() {
  local options=(--cert-dir "$dir/pki" --apiserver-advertise-address "$api" --kubernetes-version "$(kubeadm version -o short)")
  ip -n lab-ctl route add default dev br0 # kubeadm insists on one
  ctl kubeadm init phase certs all "${options[@]}" --service-cidr "$service_cidrs"
  ctl kubeadm init phase kubeconfig super-admin "${options[@]}" --kubeconfig-dir "$dir"
  ip -n lab-ctl route del default
  mv "$dir/super-admin.conf" "$KUBECONFIG"
}

start_apiserver() {
  local pki=$dir/pki
  spawn apiserver kube-apiserver --etcd-servers http://127.0.0.1:2379 \
    --advertise-address "$api" --bind-address "$api" --service-cluster-ip-range "$service_cidrs" \
    --tls-cert-file "$pki/apiserver.crt" --tls-private-key-file "$pki/apiserver.key" \
    --client-ca-file "$pki/ca.crt" --authorization-mode RBAC \
    --kubelet-client-certificate "$pki/apiserver-kubelet-client.crt" \
    --kubelet-client-key "$pki/apiserver-kubelet-client.key" --kubelet-preferred-address-types InternalIP \
    --service-account-issuer https://kubernetes.default.svc \
    --service-account-key-file "$pki/sa.pub" --service-account-signing-key-file "$pki/sa.key"
  await ctl kubectl get --raw /readyz
}

stop_apiserver() { stop apiserver; }

restart_apiserver() {
  stop_apiserver
  start_apiserver
}

# The TTL also bounds how long a missing name is remembered.
start_dns() {
  cat >"$dir/Corefile" <<END
cluster.local lab.internal in-addr.arpa ip6.arpa {
  bind $api
  kubernetes cluster.local lab.internal in-addr.arpa ip6.arpa {
    kubeconfig $KUBECONFIG $(kubectl config current-context)
    ttl 1
  }
}
. {
  bind $api
  hosts $dir/hosts {
    ttl 1
    reload 1s
  }
}
END
  spawn coredns coredns -conf "$dir/Corefile"
}

start_control_plane() {
  local options=(--kubeconfig "$KUBECONFIG" --secure-port 0 --leader-elect=false --kube-api-qps 200 --kube-api-burst 400)
  spawn etcd etcd --data-dir "$dir/etcd" --unsafe-no-fsync
  make_credentials >"$dir/log/kubeadm.log" 2>&1
  start_apiserver
  ctl kubectl create clusterrolebinding kubelet-client --clusterrole system:kubelet-api-admin \
    --user kube-apiserver-kubelet-client >/dev/null # for logs, exec and port-forward
  spawn controller-manager kube-controller-manager "${options[@]}" \
    --root-ca-file "$dir/pki/ca.crt" --service-account-private-key-file "$dir/pki/sa.key"
  spawn scheduler kube-scheduler "${options[@]}"
  start_dns
}
