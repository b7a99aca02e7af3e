# For clients in the same Kubernetes cluster. Each broker advertises its pod's stable DNS name.
#
# Create the user's password first:
#   kubectl create secret generic app-login --from-literal=password="$(openssl rand -hex 16)"
apiVersion: kafka.herald.dev/v1
kind: KafkaCluster
metadata:
  name: events
spec:
  brokers:
    replicas: 3
    storage: {size: 10Gi}
  config:
    num.partitions: 3
  users:
  - name: app
    passwordSecret: {name: app-login, key: password}
  listeners:
  - name: apps
    type: internal
    port: 9092
    # Only pods of this namespace may connect.
    allowedPeers:
    - podSelector: {}
  # Pods anywhere may connect here, with a password.
  - name: secure
    type: internal
    port: 9093
    tls: true
    authentication: {type: scram-sha-512}
