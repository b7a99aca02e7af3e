#!/bin/bash
# Runs in the stock Kafka image, on the files that the sidecar writes to /herald.
set -euf
trap 'exit 143' TERM
data=/var/lib/kafka/data/log

await() { until [[ -e /herald/$1 ]]; do sleep 0.05; done; }
await server.properties
[[ -e $data/meta.properties ]] || await format-options

# Kafka reads a copy, from which the sidecar learns what this start used.
cp /herald/server.properties /herald/starting
mv /herald/starting /herald/started.properties

if [[ ! -e $data/meta.properties ]]; then
  if [[ -d $data ]] && ! rmdir "$data"; then
    echo "herald: $data holds files but no meta.properties, so it is not formatted; restore that file or empty the volume" >&2
    exit 1
  fi
  # Formatted aside and renamed, so that an interrupted format leaves nothing that looks like data.
  rm -rf "$data.new"
  { cat /herald/started.properties; echo "log.dirs=$data.new"; } >/herald/format.properties
  mapfile -t options </herald/format-options
  KAFKA_OPTS='' JMX_PORT='' /opt/kafka/bin/kafka-storage.sh format --config /herald/format.properties "${options[@]}"
  mv "$data.new" "$data"
fi

# A restarted pod has a new address under the same name.
printf '%s\n' networkaddress.cache.ttl=2 networkaddress.cache.negative.ttl=0 >/tmp/java.security
# The image's own configuration also writes files, and never removes them.
printf '%s\n' rootLogger.level=INFO rootLogger.appenderRef.out.ref=out appender.out.name=out appender.out.type=Console \
  appender.out.layout.type=PatternLayout 'appender.out.layout.pattern=[%d] %p %m (%c)%n' \
  logger.changes.name=state.change.logger logger.changes.level=WARN >/tmp/log4j2.properties

export KAFKA_LOG4J_OPTS=${KAFKA_LOG4J_OPTS:--Dlog4j2.configurationFile=/tmp/log4j2.properties}
KAFKA_HEAP_OPTS="${KAFKA_HEAP_OPTS:-$HERALD_HEAP} -Djava.security.properties=/tmp/java.security $(</herald/jvm-options)"
export KAFKA_HEAP_OPTS
exec /opt/kafka/bin/kafka-server-start.sh /herald/started.properties
