# shellcheck shell=bash
# The environment that ./dev, the lab and the tests share.
set -euo pipefail
shopt -s inherit_errexit

root=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/..")
export HERALD_CACHE=${HERALD_CACHE:-/var/cache/herald}
export KAFKA_VERSION=4.3.1
export KAFKA_HOME=$HERALD_CACHE/kafka/$KAFKA_VERSION
export KUBECACHEDIR=$HERALD_CACHE/kubectl
export HERALD=${HERALD:-$root/build/herald}
[[ $PATH == "$HERALD_CACHE/venv/bin:"* ]] ||
  PATH=$HERALD_CACHE/venv/bin:$HERALD_CACHE/bin:$HERALD_CACHE/tools/bin:$PATH:/usr/sbin:/sbin

die() {
  echo "error: $*" >&2
  exit 2
}

# stage NAME CMD...: run CMD, and say how long it took.
stage() {
  local start=$SECONDS
  echo "==> $1" >&2
  "${@:2}" || {
    echo "<== $1: FAILED after $((SECONDS - start)) s" >&2
    return 1
  }
  echo "<== $1: $((SECONDS - start)) s" >&2
}

# Prints the comment at the top of the running script.
usage() {
  sed -nE '2,/^([^#]|$)/s/^# ?//p' "$0" >&2
  exit 2
}
