# shellcheck shell=bash disable=SC2154 # see settings.sh
# Images made from files on this machine, and loaded straight into each node.

pause_image=lab.invalid/pause:1

load() {
  local n pid pids=()
  for n in "${nodes[@]}"; do
    ctr --address "$dir/node$n/containerd.sock" --namespace k8s.io images import "${1:?name an image archive}" >/dev/null &
    pids+=($!)
  done
  for pid in "${pids[@]}"; do wait "$pid"; done
}

# pack DIR NAME CONFIG: turn DIR/root into the archive DIR/image.tar. File times are kept, as class data needs.
pack() {
  tar -C "$1/root" -cf "$1/layer.tar" .
  cat >"$1/config.json" <<END
{"architecture": "$(dpkg --print-architecture)", "os": "linux", "config": $3,
 "rootfs": {"type": "layers", "diff_ids": ["sha256:$(openssl dgst -sha256 -r "$1/layer.tar" | cut -d' ' -f1)"]}}
END
  echo '[{"Config": "config.json", "RepoTags": ["'"$2"'"], "Layers": ["layer.tar"]}]' >"$1/manifest.json"
  tar -C "$1" -cf "$1/image.tar" manifest.json config.json layer.tar
}

add_busybox() {
  mkdir -p "$1"/{bin,usr/bin}
  mkdir -m 1777 "$1/tmp"
  cp "$(command -v busybox)" "$1/bin/"
  for applet in $(busybox --list); do [[ $applet == busybox ]] || ln -s busybox "$1/bin/$applet"; done
  ln -s /bin/busybox "$1/usr/bin/env"
}

# The sandbox image. It also serves as a shell for test pods.
load_pause() {
  add_busybox "$dir/pause/root"
  pack "$dir/pause" $pause_image '{"Cmd": ["/bin/sleep", "2147483647"], "Env": ["PATH=/bin"]}'
  load "$dir/pause/image.tar"
}

# make_kafka_root DIR HOME: like apache/kafka, it has Java, bash, busybox and no other programs.
make_kafka_root() {
  local libraries=/lib/$HOSTTYPE-linux-gnu
  add_busybox "$1"
  cp /bin/bash "$1/bin/"
  # Compression codecs unpack native libraries that need the last three.
  ldd /bin/bash "$2"/runtime/lib/{server/libjvm,libzip}.so | grep -oP '\s\K/lib\S*' | sort -u |
    xargs cp --parents --dereference --target-directory "$1" "$libraries"/lib{dl.so.2,pthread.so.0,rt.so.1}
  mkdir -p "$1"/{etc/kafka/{docker,secrets},mnt/shared/config,var/lib/kafka/data,opt} "$1$2"
  printf '%s\n' root:x:0:0::/:/bin/sh appuser:x:1000:1000::/:/bin/bash >"$1/etc/passwd"
  printf '%s\n' root:x:0: appuser:x:1000: >"$1/etc/group"
  # The class-data archive names its jars by the path that they have on this machine.
  cp -a "$2"/{bin,classes.jsa,classpath,config,libs,runtime} "$1$2/"
  ln -s "$2" "$1/opt/kafka"
  ln -s "$2/runtime/bin/java" "$1/bin/"
  cp "$here"/image-files/* "$2"/config/*.yaml "$1/etc/kafka/docker/"
  chown -R 1000:1000 "$1$2" "$1"/{etc/kafka,mnt/shared,var/lib/kafka}
}

load_kafka() {
  local home archive work=$dir/kafka-image
  on_machine "$here/kafka/make" "${1:?name a Kafka version}"
  home=$(readlink "$HERALD_CACHE/kafka/$1")
  archive=$home/image-$(cat "$here"/{images.sh,image-files/*} | sha256sum | cut -c1-8).tar
  if [[ ! -e $archive ]]; then
    rm -rf "$work" "$home"/image-*.tar
    make_kafka_root "$work/root" "$home"
    pack "$work" "docker.io/apache/kafka:$1" '{"User": "appuser", "Cmd": ["/etc/kafka/docker/run"], "Env": ["PATH=/bin"]}'
    mv "$work/image.tar" "$archive"
    rm -rf "$work"
  fi
  load "$archive"
}

load_herald() {
  local image
  image=lab.invalid/herald:${1:-$(cat "$HERALD" "$root"/deploy/{Dockerfile,collect} | sha256sum | cut -c1-12)}
  "$root/hack/image" "$image" "$dir/herald-image.tar" || die "could not make an image of $HERALD"
  load "$dir/herald-image.tar"
  echo "$image"
}
