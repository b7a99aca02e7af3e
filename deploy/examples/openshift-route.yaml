# OpenShift makes a passthrough Route of each Ingress that has the annotation below.
# This file has been accepted by a Kubernetes API server, but has not been run on OpenShift.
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
    # Names under the router's wildcard domain need no DNS records.
    advertisedHost: "{pod}-{namespace}.apps.example.com"
    annotations:
      route.openshift.io/termination: passthrough
    bootstrap:
      host: "{cluster}-{namespace}.apps.example.com"
      annotations:
        route.openshift.io/termination: passthrough
