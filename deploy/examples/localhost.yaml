# For a laptop. Broker N advertises localhost:19092 + N, and clients in the cluster carry on using 9092.
# Forward every broker's port:
#   herald forward events
# or one at a time:
#   kubectl port-forward events-broker-0 19092:9095
#   kubectl port-forward events-broker-1 19093:9095
#   kubectl port-forward events-broker-2 19094:9095
apiVersion: kafka.herald.dev/v1
kind: KafkaCluster
metadata:
  name: events
spec:
  listeners:
  - {name: apps, type: internal, port: 9092}
  - name: laptop
    type: localhost
    # Bound to the pod's loopback address, so only someone who may forward ports gets in.
    port: 9095
    basePort: 19092
