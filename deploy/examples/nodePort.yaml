# For clients that can reach the nodes. Each broker advertises its node's address and a node port of its own.
# A broker that moves to another node advertises that node, and its certificate follows.
#
# Create the user's password first:
#   kubectl create secret generic app-login --from-literal=password="$(openssl rand -hex 16)"
apiVersion: kafka.herald.dev/v1
kind: KafkaCluster
metadata:
  name: events
spec:
  users:
  - name: app
    passwordSecret: {name: app-login, key: password}
  listeners:
  - {name: apps, type: internal, port: 9092}
  - name: public
    type: nodePort
    port: 9094
    tls: true
    authentication: {type: scram-sha-512}
    # Fixed ports suit a firewall: broker N gets 30001 + N. Without these two, Kubernetes chooses.
    basePort: 30001
    bootstrap: {nodePort: 30000}
    # The first of these types that the node has. You can also choose by ipFamily, cidr, label or annotation.
    nodeAddress:
      types: [ExternalIP, InternalIP]
