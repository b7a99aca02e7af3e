# Every broker behind port 443 of an ingress controller, which passes TLS through and routes by server name.
# Needs DNS that points *.kafka.example.com at the controller. ingress-nginx needs --enable-ssl-passthrough.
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
    type: ingress
    port: 9094
    tls: true
    authentication: {type: scram-sha-512}
    className: nginx
    advertisedHost: "b{id}.kafka.example.com"
    # Each controller has its own annotation for passthrough.
    annotations:
      nginx.ingress.kubernetes.io/ssl-passthrough: "true"
    bootstrap:
      host: bootstrap.kafka.example.com
      annotations:
        nginx.ingress.kubernetes.io/ssl-passthrough: "true"
