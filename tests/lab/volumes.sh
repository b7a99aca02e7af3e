# shellcheck shell=bash disable=SC2154 # see settings.sh
# A pool of volumes that any node can mount, like network storage. Type "local" honours fsGroup.

add_volumes() {
  local v
  mkdir -p "$dir"/volumes/lab-{1..100}
  {
    echo '{"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "provisioner": "kubernetes.io/no-provisioner",
      "allowVolumeExpansion": true,
      "metadata": {"name": "lab", "annotations": {"storageclass.kubernetes.io/is-default-class": "true"}}}'
    for v in "$dir"/volumes/*; do
      echo '{"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": "'"${v##*/}"'"}, "spec": {
        "storageClassName": "lab", "capacity": {"storage": "1Ti"}, "accessModes": ["ReadWriteOnce"],
        "local": {"path": "'"$v"'"}, "nodeAffinity": {"required": {"nodeSelectorTerms": [
          {"matchExpressions": [{"key": "kubernetes.io/hostname", "operator": "Exists"}]}]}}}}'
    done
  } | ctl kubectl create --validate=false --filename - >/dev/null
}

recycle_volumes() {
  local released v
  read -ra released <<<"$(ctl kubectl get pv --output 'jsonpath={.items[?(@.status.phase=="Released")].metadata.name}')"
  ((${#released[@]})) || return 0
  for v in "${released[@]}"; do
    rm -rf "${dir:?}/volumes/$v"
    mkdir "$dir/volumes/$v"
  done
  ctl kubectl patch pv "${released[@]}" --patch '{"spec": {"claimRef": null}}' >/dev/null
}
