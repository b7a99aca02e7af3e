# Kafka's own metrics for Prometheus, on port 9404, from a JMX exporter that the pod template adds beside each broker.
apiVersion: kafka.herald.dev/v1
kind: KafkaCluster
metadata:
  name: events
spec:
  brokers:
    # JMX has no password here, so it binds only the pod's loopback address.
    jvmOptions: >-
      -Dcom.sun.management.jmxremote.port=9999 -Dcom.sun.management.jmxremote.rmi.port=9999
      -Dcom.sun.management.jmxremote.host=127.0.0.1 -Djava.rmi.server.hostname=127.0.0.1
      -Dcom.sun.management.jmxremote.authenticate=false -Dcom.sun.management.jmxremote.ssl=false
    podTemplate:
      metadata:
        annotations:
          prometheus.io/scrape: "true"
          prometheus.io/port: "9404"
      spec:
        containers:
        - name: jmx-exporter
          # Prometheus publishes the exporter as a jar only. Put it in an image with a JRE.
          image: registry.example.com/jmx-exporter:1
          command: [java, -Xmx64m, -jar, /jmx_prometheus_standalone.jar, "9404", /etc/jmx-exporter/config.yaml]
          ports:
          - {name: metrics, containerPort: 9404}
          volumeMounts:
          - {name: jmx-exporter, mountPath: /etc/jmx-exporter}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
        volumes:
        - name: jmx-exporter
          configMap: {name: jmx-exporter}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: jmx-exporter
data:
  config.yaml: |
    hostPort: 127.0.0.1:9999
    lowercaseOutputName: true
    includeObjectNames: ["kafka.server:*", "kafka.network:*", "java.lang:*"]
---
# Herald's own NetworkPolicy opens only Kafka's ports.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: events-metrics
spec:
  podSelector:
    matchLabels: {kafka.herald.dev/cluster: events}
  ingress:
  - ports: [{port: 9404}]
