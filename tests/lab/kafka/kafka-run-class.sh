#!/bin/bash
# Takes the variables that Kafka's own script takes, with JVM defaults that favour a cheap start.
home=$(readlink -f "$0")
home=${home%/bin/*}
: "${LOG_DIR:=$home/logs}"
[[ -d $LOG_DIR ]] || mkdir -p "$LOG_DIR"

gc_log=
if [[ $1 == kafka.Kafka ]]; then
  : "${KAFKA_HEAP_OPTS:=-Xmx1G -Xms1G}" "${KAFKA_LOG4J_OPTS:=-Dlog4j2.configurationFile=$home/config/log4j2.yaml}"
  # As in a release, a server cannot start unless it can write here.
  gc_log=${KAFKA_GC_LOG_OPTS:--Xlog:gc:file=$LOG_DIR/kafkaServer-gc.log::filecount=1}
fi
if [[ -n $JMX_PORT ]]; then
  jmx=-Dcom.sun.management.jmxremote
  : "${KAFKA_JMX_OPTS:=$jmx.authenticate=false $jmx.ssl=false}"
  KAFKA_JMX_OPTS+=" $jmx.port=$JMX_PORT $jmx.rmi.port=$JMX_PORT"
fi

# shellcheck disable=SC2086 # each variable is a list of options
exec "$home/runtime/bin/java" -XX:TieredStopAtLevel=1 -XX:-UsePerfData -XX:SharedArchiveFile="$home/classes.jsa" \
  ${KAFKA_HEAP_OPTS:--Xmx256M} ${KAFKA_JVM_PERFORMANCE_OPTS:--XX:+UseSerialGC} $gc_log $KAFKA_JMX_OPTS \
  -Dkafka.logs.dir="$LOG_DIR" ${KAFKA_LOG4J_OPTS:--Dlog4j2.configurationFile=$home/config/tools-log4j2.yaml} \
  -cp "$(<"$home/classpath")${CLASSPATH:+:$CLASSPATH}" $KAFKA_OPTS "$@"
