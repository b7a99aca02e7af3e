# Three brokers, three controllers, and a listener for clients in the cluster at events-apps-bootstrap:9092.
apiVersion: kafka.herald.dev/v1
kind: KafkaCluster
metadata:
  name: events
