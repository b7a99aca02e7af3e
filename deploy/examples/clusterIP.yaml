# A Service per broker, for clients that reach Services but not pods, as in some meshes and linked clusters.
# Broker N advertises events-mesh-N.<namespace>.svc.<cluster domain>:9093.
apiVersion: kafka.herald.dev/v1
kind: KafkaCluster
metadata:
  name: events
spec:
  listeners:
  - {name: apps, type: internal, port: 9092}
  - name: mesh
    type: clusterIP
    port: 9093
    # Values are templates.
    labels:
      example.com/export-as: "{cluster}-{id}"
