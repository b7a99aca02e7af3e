# shellcheck shell=bash disable=SC2154 # see settings.sh
# Running commands and daemons on the lab's hosts.

# enter HOST CMD...: become CMD, in the host's network and with its own files for name resolution.
enter() {
  (($# > 1)) || usage
  export LAB_CALLER=${LAB_CALLER:-$PPID}
  unset {http,https,all}_proxy {HTTP,HTTPS,ALL}_PROXY
  # shellcheck disable=SC2016 # expanded by the inner shell
  PATH=$PATH:$KAFKA_HOME/bin exec nsenter --net="/run/netns/lab-$1" unshare --mount sh -ec \
    'for file in "$0"/*; do mount --bind "$file" "/etc/${file##*/}"; done; exec "$@"' "$dir/etc/$1" "${@:2}"
}

# on_machine CMD...: a lab host cannot download, so run CMD back where the caller entered the lab from.
on_machine() {
  if [[ ${LAB_CALLER:-} ]]; then nsenter --target "$LAB_CALLER" --net --mount "$@"; else "$@"; fi
}

ctl() { (enter ctl "$@"); }

# spawn NAME CMD...: start a daemon on the control host.
spawn() {
  enter ctl setsid "${@:2}" </dev/null >>"$dir/log/$1.log" 2>&1 &
  echo $! >"$dir/pid/$1"
}

# A recorded id may have passed to a stranger, which would not be in one of the lab's namespaces.
alive() { [[ -e $dir/pid/$1 && $(ip netns identify "$(<"$dir/pid/$1")" 2>/dev/null) == lab-* ]]; }
ended() { ! alive "$1"; }

stop() {
  alive "$1" || return 0
  kill -KILL "$(<"$dir/pid/$1")"
  await ended "$1"
}

# await CMD...: repeat CMD until it succeeds.
await() {
  local output deadline=$((SECONDS + 180))
  until output=$("$@" 2>&1); do
    ((SECONDS < deadline)) || die "gave up waiting for '$*': $output"
    sleep 0.2
  done
}
