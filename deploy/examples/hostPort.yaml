# Each broker advertises its node's address and the same port, with no Service in between. A node holds one broker,
# and the namespace must allow the privileged Pod Security level. bootstrapServers lists every broker.
#
# Create the user's password first:
#   kubectl create secret generic app-login --from-literal=password="$(openssl rand -hex 16)"
apiVersion: kafka.herald.dev/v1
kind: KafkaCluster
metadata:
  name: events
spec:
  brokers:
    replicas: 2
  users:
  - name: app
    passwordSecret: {name: app-login, key: password}
  listeners:
  - {name: apps, type: internal, port: 9092}
  - name: public
    type: hostPort
    port: 9094
    tls: true
    authentication: {type: scram-sha-512}
