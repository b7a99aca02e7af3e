# Three combined Kafka nodes without Herald. Broker N advertises node port 3009N of the node that it runs on, and
# bN.kafka.example.com:443 with TLS and SASL. Needs the Secret "static", with a key and certificate in identity.pem.
apiVersion: v1
kind: Service
metadata: {name: static}
spec: {clusterIP: None, publishNotReadyAddresses: true, selector: {app: static}, ports: [{port: 9092}]}
---
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Service
    metadata: {name: static-0}
    spec:
      type: NodePort
      selector: {statefulset.kubernetes.io/pod-name: static-0}
      ports: [{name: outside, port: 9094, nodePort: 30090}, {name: secure, port: 9095}]
  - apiVersion: v1
    kind: Service
    metadata: {name: static-1}
    spec:
      type: NodePort
      selector: {statefulset.kubernetes.io/pod-name: static-1}
      ports: [{name: outside, port: 9094, nodePort: 30091}, {name: secure, port: 9095}]
  - apiVersion: v1
    kind: Service
    metadata: {name: static-2}
    spec:
      type: NodePort
      selector: {statefulset.kubernetes.io/pod-name: static-2}
      ports: [{name: outside, port: 9094, nodePort: 30092}, {name: secure, port: 9095}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: static}
spec:
  serviceName: static
  replicas: 3
  podManagementPolicy: Parallel
  selector: {matchLabels: {app: static}}
  volumeClaimTemplates:
    - {metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  template:
    metadata: {labels: {app: static}}
    spec:
      enableServiceLinks: false
      securityContext: {runAsUser: 1000, runAsNonRoot: true, fsGroup: 1000, seccompProfile: {type: RuntimeDefault}}
      volumes: [{name: secrets, secret: {secretName: static}}]
      containers:
        - name: kafka
          image: apache/kafka:4.3.1
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
          volumeMounts: [{name: data, mountPath: /var/lib/kafka/data}, {name: secrets, mountPath: /etc/kafka/secrets}]
          readinessProbe: {tcpSocket: {port: 9094}, periodSeconds: 1}
          env:
            - {name: ID, valueFrom: {fieldRef: {fieldPath: "metadata.labels['apps.kubernetes.io/pod-index']"}}}
            - {name: NODE_IP, valueFrom: {fieldRef: {fieldPath: status.hostIP}}}
            - {name: NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
            - {name: DOMAIN, value: static.$(NAMESPACE).svc}
            - {name: KAFKA_HEAP_OPTS, value: -Xms64m -Xmx256m}
            - {name: KAFKA_NODE_ID, value: $(ID)}
            - {name: KAFKA_PROCESS_ROLES, value: "broker,controller"}
            - {name: KAFKA_LOG_DIRS, value: /var/lib/kafka/data}
            - {name: KAFKA_CONTROLLER_LISTENER_NAMES, value: CONTROLLER}
            - name: KAFKA_CONTROLLER_QUORUM_VOTERS
              value: 0@static-0.$(DOMAIN):9090,1@static-1.$(DOMAIN):9090,2@static-2.$(DOMAIN):9090
            - {name: KAFKA_LISTENERS, value: "CONTROLLER://:9090,PLAINTEXT://:9092,OUTSIDE://:9094,SECURE://:9095"}
            - name: KAFKA_LISTENER_SECURITY_PROTOCOL_MAP
              value: CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,OUTSIDE:PLAINTEXT,SECURE:SASL_SSL
            - name: KAFKA_ADVERTISED_LISTENERS
              value: PLAINTEXT://static-$(ID).$(DOMAIN):9092,OUTSIDE://$(NODE_IP):3009$(ID),SECURE://b$(ID).kafka.example.com:443
            - {name: KAFKA_SSL_KEYSTORE_TYPE, value: PEM}
            - {name: KAFKA_SSL_KEYSTORE_LOCATION, value: /etc/kafka/secrets/identity.pem}
            - {name: KAFKA_SASL_ENABLED_MECHANISMS, value: PLAIN}
            - name: KAFKA_LISTENER_NAME_SECURE_PLAIN_SASL_JAAS_CONFIG
              value: org.apache.kafka.common.security.plain.PlainLoginModule required user_app="lab only";
