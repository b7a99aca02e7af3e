# The baseline: one controller and three brokers by hand, with the security and the JVM options that Herald gives
# them. Needs the Secret "events" and the ConfigMap "addresses"; contenders.py makes those and the outside Services.
apiVersion: v1
kind: ConfigMap
metadata: {name: events}
data:
  start: |
    set -eu
    export LOG_DIR=/tmp/logs
    domain=$NAMESPACE.svc.cluster.local
    number=${POD##*-}
    {
      cat /config/server.properties
      echo "controller.quorum.voters=9000@events-controller-0.events-controller.$domain:9090"
      echo "process.roles=$ROLE"
      if [[ $ROLE == controller ]]; then
        echo node.id=9000
        echo listeners=CONTROLLER://:9090
        echo "advertised.listeners=CONTROLLER://$POD.events-controller.$domain:9090"
      else
        public=ADDRESS_$number
        echo "node.id=$number"
        echo listeners=REPLICATION://:9091,PUBLIC://:9094,LAPTOP://127.0.0.1:9095
        echo "advertised.listeners=REPLICATION://$POD.events-broker.$domain:9091,PUBLIC://${!public}:9094,LAPTOP://localhost:$((19092 + number))"
      fi
    } >/tmp/server.properties
    [[ -e /var/lib/kafka/data/log/meta.properties ]] ||
      /opt/kafka/bin/kafka-storage.sh format --config /tmp/server.properties --cluster-id=Bench-cluster-000000AA
    export KAFKA_LOG4J_OPTS=-Dlog4j2.configurationFile=/config/log4j2.properties
    export KAFKA_HEAP_OPTS="-Djava.security.properties=/config/java.security -Xms64m -Xmx256m"
    exec /opt/kafka/bin/kafka-server-start.sh /tmp/server.properties
  server.properties: |
    log.dirs=/var/lib/kafka/data/log
    controller.listener.names=CONTROLLER
    inter.broker.listener.name=REPLICATION
    listener.security.protocol.map=CONTROLLER:SSL,REPLICATION:SSL,PUBLIC:PLAINTEXT,LAPTOP:PLAINTEXT
    ssl.keystore.type=PEM
    ssl.keystore.location=/secrets/identity.pem
    ssl.truststore.type=PEM
    ssl.truststore.location=/secrets/ca.crt
    ssl.client.auth=required
    authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
    super.users=User:CN=kafka
    allow.everyone.if.no.acl.found=true
    default.replication.factor=3
    min.insync.replicas=2
  java.security: |
    networkaddress.cache.ttl=2
    networkaddress.cache.negative.ttl=0
  log4j2.properties: |
    rootLogger.level=INFO
    rootLogger.appenderRef.out.ref=out
    appender.out.name=out
    appender.out.type=Console
    appender.out.layout.type=PatternLayout
    appender.out.layout.pattern=[%d] %p %m (%c)%n
    logger.changes.name=state.change.logger
    logger.changes.level=WARN
---
# contenders.py makes one of each of these for the controller and for the brokers.
apiVersion: v1
kind: Service
metadata: {name: events-$role}
spec: {clusterIP: None, publishNotReadyAddresses: true, selector: {role: $role}, ports: [{port: $port}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: events-$role}
spec:
  serviceName: events-$role
  replicas: $replicas
  podManagementPolicy: Parallel
  selector: {matchLabels: {role: $role}}
  volumeClaimTemplates:
    - {metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  template:
    metadata: {labels: {role: $role}}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 120
      securityContext: {runAsUser: 1000, runAsNonRoot: true, fsGroup: 1000, seccompProfile: {type: RuntimeDefault}}
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm: {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {role: $role}}}
      volumes:
        - {name: config, configMap: {name: events}}
        - {name: secrets, secret: {secretName: events}}
        - {name: tmp, emptyDir: {}}
      containers:
        - name: kafka
          image: apache/kafka:4.3.1
          command: [bash, /config/start]
          resources: {requests: {cpu: 50m, memory: 256Mi}}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          readinessProbe: {tcpSocket: {port: $port}, periodSeconds: 1}
          volumeMounts:
            - {name: data, mountPath: /var/lib/kafka/data}
            - {name: config, mountPath: /config}
            - {name: secrets, mountPath: /secrets}
            - {name: tmp, mountPath: /tmp}
          envFrom: [{configMapRef: {name: addresses}}]
          env:
            - {name: ROLE, value: $role}
            - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
