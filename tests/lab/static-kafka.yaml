# Three combined Kafka nodes without Herald. Broker N advertises node port 3009N of the node that it runs on.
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
      ports: [{port: 9094, nodePort: 30090}]
  - apiVersion: v1
    kind: Service
    metadata: {name: static-1}
    spec:
      type: NodePort
      selector: {statefulset.kubernetes.io/pod-name: static-1}
      ports: [{port: 9094, nodePort: 30091}]
  - apiVersion: v1
    kind: Service
    metadata: {name: static-2}
    spec:
      type: NodePort
      selector: {statefulset.kubernetes.io/pod-name: static-2}
      ports: [{port: 9094, nodePort: 30092}]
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
      containers:
        - name: kafka
          image: apache/kafka:4.3.1
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
          volumeMounts: [{name: data, mountPath: /var/lib/kafka/data}]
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
            - {name: KAFKA_LISTENERS, value: "CONTROLLER://:9090,PLAINTEXT://:9092,OUTSIDE://:9094"}
            - name: KAFKA_LISTENER_SECURITY_PROTOCOL_MAP
              value: CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,OUTSIDE:PLAINTEXT
            - name: KAFKA_ADVERTISED_LISTENERS
              value: PLAINTEXT://static-$(ID).$(DOMAIN):9092,OUTSIDE://$(NODE_IP):3009$(ID)
