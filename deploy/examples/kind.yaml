# The smallest cluster, for kind or minikube: one pod that is both broker and controller.
#   kubectl port-forward events-broker-0 19092:9095
#   kcat -b localhost:19092 -L
apiVersion: kafka.herald.dev/v1
kind: KafkaCluster
metadata:
  name: events
spec:
  controllers: {replicas: 1, combined: true}
  brokers:
    replicas: 1
    storage: {size: 1Gi}
    jvmOptions: -Xms256m -Xmx512m
  listeners:
  - {name: apps, type: internal, port: 9092}
  - {name: laptop, type: localhost, port: 9095, basePort: 19092}
