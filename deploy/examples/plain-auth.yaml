# SASL PLAIN over TLS, for clients that lack SCRAM. A change of its users restarts the brokers.
apiVersion: kafka.herald.dev/v1
kind: KafkaCluster
metadata:
  name: events
spec:
  listeners:
  - {name: apps, type: internal, port: 9092}
  - name: plain
    type: internal
    port: 9093
    tls: true
    authentication:
      type: custom
      mechanism: PLAIN
      # Each key of the Secret is a setting of this listener, which keeps passwords out of the spec.
      secretName: plain-users
---
apiVersion: v1
kind: Secret
metadata:
  name: plain-users
stringData:
  # One user_NAME option per user. Choose a password of your own.
  plain.sasl.jaas.config: >-
    org.apache.kafka.common.security.plain.PlainLoginModule required
    user_app="change-me";
