#!/bin/bash
# Runs in the user's container, in front of what starts Kafka: kafka-server-start.sh FILE [--override KEY=VALUE]..., or
# an image's script that reads KAFKA_* variables. Shows the sidecar Kafka's own settings, and starts on the merged ones.
set -eu
trap 'exit 143' TERM
here=${0%/*}
start=$RANDOM-$RANDOM-$RANDOM
mounted=/mnt/shared/config/server.properties

if [[ $1 == *kafka-server-start* ]]; then
  form="file"
  own=("$(<"$2")" "${@:3}")
else
  form=variables
  own=("")
  [[ ! -e $mounted ]] || own=("$(<"$mounted")")
  for name in "${!KAFKA_@}"; do own+=("$name=${!name}"); done
fi
# The sidecar may run as another user.
(umask 022 && printf '%s\0' "$start" "$form" "${own[@]}" >"$here/asking")
mv "$here/asking" "$here/question"

[[ -e $here/server.properties ]] || echo "herald: waiting for the listeners; the log of the container herald says why" >&2
until [[ -e $here/answer ]] && mapfile -d '' answer <"$here/answer" && [[ ${answer[0]} == "$start" ]]; do sleep 0.05; done

options=$(<"$here/jvm-options")
[[ -z $options ]] || export KAFKA_OPTS="${KAFKA_OPTS:-} $options"
[[ $form == variables ]] || exec "$1" "$here/started.properties"
for variable in "${answer[@]:1}"; do export "${variable?}"; done
exec "$@"
