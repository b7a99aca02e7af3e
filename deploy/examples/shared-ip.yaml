# One load balancer address for the whole cluster: the bootstrap on 9094, and broker N on 9100 + N.
# The balancer must let Services share an address. The annotation below is how MetalLB is told to.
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
    type: loadBalancer
    port: 9094
    tls: true
    authentication: {type: scram-sha-512}
    # An address from your balancer's pool.
    sharedIP: 203.0.113.10
    basePort: 9100
    annotations:
      metallb.io/allow-shared-ip: "{namespace}-{cluster}"
    bootstrap:
      annotations:
        metallb.io/allow-shared-ip: "{namespace}-{cluster}"
