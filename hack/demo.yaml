# Small enough for a laptop. The outside listener has no security, which suits only the lab's closed network.
apiVersion: kafka.herald.dev/v1
kind: KafkaCluster
metadata: {name: events}
spec:
  controllers: {replicas: 3, combined: true}
  brokers:
    replicas: 3
    jvmOptions: -Xms64m -Xmx256m
    resources: {requests: {cpu: 50m, memory: 256Mi}}
  listeners:
    - {name: apps, type: internal, port: 9092}
    - {name: outside, type: nodePort, port: 9094, insecure: true}
