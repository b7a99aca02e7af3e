# Every broker behind one port of a Gateway, which passes TLS through and routes by server name.
# Needs the Gateway API's TLSRoute, and DNS that points *.kafka.example.com at the Gateway.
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
    type: tlsRoute
    port: 9094
    tls: true
    authentication: {type: scram-sha-512}
    # The advertised port is that of the Gateway's listener.
    gateway: {name: kafka-tls, sectionName: tls}
    advertisedHost: "b{id}.kafka.example.com"
    bootstrap: {host: bootstrap.kafka.example.com}
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  name: kafka-tls
spec:
  gatewayClassName: traefik
  listeners:
  - name: tls
    protocol: TLS
    port: 443
    hostname: "*.kafka.example.com"
    tls: {mode: Passthrough}
