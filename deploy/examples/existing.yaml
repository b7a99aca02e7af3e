# Listeners for Kafka that you run. Apply it through `herald inject`; see docs/existing.md.
apiVersion: kafka.herald.dev/v1
kind: KafkaCluster
metadata: {name: events}
spec:
  existing:
    statefulSet: kafka
    admin: {port: 9092}
    restartPods: true
  users:
    - {name: app}
  listeners:
    - {name: outside, type: nodePort, port: 9094, tls: true, authentication: {type: tls}}
---
# The rest stands for your own manifests: a small Kafka whose first pod is also its one controller.
apiVersion: v1
kind: Service
metadata: {name: kafka}
spec: {clusterIP: None, publishNotReadyAddresses: true, selector: {app: kafka}, ports: [{port: 9092}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: kafka}
spec:
  serviceName: kafka
  replicas: 1
  selector: {matchLabels: {app: kafka}}
  volumeClaimTemplates:
    - {metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  template:
    metadata: {labels: {app: kafka}}
    spec:
      enableServiceLinks: false
      securityContext: {runAsUser: 1000, runAsNonRoot: true, fsGroup: 1000, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: kafka
          image: apache/kafka:4.3.1
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
          volumeMounts: [{name: data, mountPath: /var/lib/kafka/data}]
          readinessProbe: {tcpSocket: {port: 9092}, periodSeconds: 1}
          command: [bash, -c]
          args:
            - |
              export KAFKA_NODE_ID=${POD##*-} KAFKA_PROCESS_ROLES=broker KAFKA_LISTENERS=PLAINTEXT://:9092
              if [[ $KAFKA_NODE_ID == 0 ]]; then
                KAFKA_PROCESS_ROLES+=,controller KAFKA_LISTENERS+=,CONTROLLER://:9093
              fi
              exec /etc/kafka/docker/run
          env:
            - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
            - {name: KAFKA_ADVERTISED_LISTENERS, value: "PLAINTEXT://$(POD).kafka.$(NAMESPACE).svc:9092"}
            - {name: KAFKA_CONTROLLER_QUORUM_VOTERS, value: "0@kafka-0.kafka.$(NAMESPACE).svc:9093"}
            - {name: KAFKA_CONTROLLER_LISTENER_NAMES, value: CONTROLLER}
            - {name: KAFKA_LOG_DIRS, value: /var/lib/kafka/data/log}
            - {name: KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR, value: "1"}
            - {name: KAFKA_HEAP_OPTS, value: -Xms64m -Xmx256m}
