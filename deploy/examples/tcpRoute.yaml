# A port per broker on a Gateway's address, with no DNS needed: the bootstrap on 29090, and broker N on 29091 + N.
# Needs the Gateway API's TCPRoute.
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
    type: tcpRoute
    port: 9094
    tls: true
    authentication: {type: scram-sha-512}
    gateway: {name: kafka-tcp}
    bootstrap: {port: 29090}
    basePort: 29091
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  name: kafka-tcp
spec:
  gatewayClassName: traefik
  # A new broker waits for its port, so keep some spare.
  listeners:
  - {name: bootstrap, protocol: TCP, port: 29090}
  - {name: broker-0, protocol: TCP, port: 29091}
  - {name: broker-1, protocol: TCP, port: 29092}
  - {name: broker-2, protocol: TCP, port: 29093}
  - {name: broker-3, protocol: TCP, port: 29094}
  - {name: broker-4, protocol: TCP, port: 29095}
