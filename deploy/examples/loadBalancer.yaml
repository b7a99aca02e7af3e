# A load balancer per broker and one for the bootstrap. Each broker advertises the address that its balancer got.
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
    # To advertise names of your own, which external-dns keeps pointed at the balancers:
    # advertisedHost: "b{id}.kafka.example.com"
    # annotations:
    #   external-dns.alpha.kubernetes.io/hostname: "b{id}.kafka.example.com"
    # bootstrap:
    #   host: kafka.example.com
    #   annotations:
    #     external-dns.alpha.kubernetes.io/hostname: kafka.example.com
    #
    # To let in only some networks:
    # sourceRanges: [203.0.113.0/24]
