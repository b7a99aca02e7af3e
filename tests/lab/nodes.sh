# shellcheck shell=bash disable=SC2154 # see settings.sh
# Configuring, starting and registering nodes. node-init runs inside each.

configure_node() {
  local n=$1 node=$dir/node$1
  mkdir -p "$node"/{cni,lib,log}
  cat >"$node/cni/10-lab.conflist" <<END
{"cniVersion": "0.4.0", "name": "lab", "plugins": [
  {"type": "bridge", "bridge": "cni0", "isDefaultGateway": true, "hairpinMode": true,
   "ipam": {"type": "host-local", "ranges": [[{"subnet": "$(pods4 "$n")"}], [{"subnet": "$(pods6 "$n")"}]]}},
  {"type": "portmap", "capabilities": {"portMappings": true}}]}
END
  cat >"$node/containerd.toml" <<END
version = 2
root = "$node/containerd"
[grpc]
address = "$node/containerd.sock"
[plugins."io.containerd.internal.v1.opt"]
path = "$node/opt"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "$pause_image"
restrict_oom_score_adj = true
disable_apparmor = true
disable_hugetlb_controller = true
[plugins."io.containerd.grpc.v1.cri".cni]
bin_dir = "/usr/lib/cni"
conf_dir = "$node/cni"
END
  cat >"$node/kubelet.yaml" <<END
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication: {x509: {clientCAFile: $dir/pki/ca.crt}}
containerRuntimeEndpoint: unix://$node/containerd.sock
clusterDNS: [$api]
clusterDomain: cluster.local
resolvConf: ""
cgroupsPerQOS: false
enforceNodeAllocatable: []
failSwapOn: false
oomScoreAdj: 0
maxOpenFiles: 0
imageGCHighThresholdPercent: 100
evictionHard: {nodefs.available: "0%", imagefs.available: "0%"}
volumePluginDir: $node/volume-plugins
END
}

start_node() {
  configure_node "$1"
  (
    join_node_cgroups "$1"
    exec setsid nsenter --net="/run/netns/lab-node$1" unshare --pid --mount --uts --cgroup --mount-proc --kill-child \
      "$here/node-init" "$1"
  ) </dev/null >"$dir/log/node$1.log" 2>&1 &
  echo $! >"$dir/pid/node$1"
}

# The lab plays the cloud provider, so that a kubelet keeps whatever addresses a test gives its Node.
initialize_node() {
  await ctl kubectl patch node "node$1" --subresource status --type merge --patch '{"status": {"addresses": [
    {"type": "InternalIP", "address": "'"${link4}1$1"'"}, {"type": "InternalIP", "address": "'"${link6}1$1"'"},
    {"type": "Hostname", "address": "'"node$1"'"}]}}'
  await ctl kubectl taint node "node$1" node.cloudprovider.kubernetes.io/uninitialized-
}
