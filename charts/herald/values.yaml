# Herald's image, which runs the operator and each Kafka pod's sidecar. Build it and push it to a registry of
# your own.
image:
  repository: herald
  # The chart's appVersion if empty.
  tag: ""
  pullPolicy: IfNotPresent

# For the operator's pods, as [{name: SECRET}]. Kafka's pods take theirs from podTemplate in the KafkaCluster.
imagePullSecrets: []

# For a new KafkaCluster without spec.image. Running clusters keep the image that they have.
kafkaImage: apache/kafka:4.3.1

# The cluster's DNS domain. Detected if empty.
clusterDomain: ""

# The namespaces in which Herald manages KafkaClusters, which must exist. All if empty.
namespaces: []

# One operator leads, and the others stand by.
replicas: 2

# json or text.
logFormat: json

resources:
  requests: {cpu: 10m, memory: 32Mi}
  limits: {memory: 256Mi}

# Where the platform assigns user ids, as OpenShift does, set runAsUser and runAsGroup to null.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  seccompProfile: {type: RuntimeDefault}

podAnnotations: {}
nodeSelector: {}
tolerations: []
priorityClassName: ""

# These two need the Prometheus operator's CRDs. Their labels are those that your Prometheus selects by.
podMonitor:
  enabled: false
  labels: {}
prometheusRule:
  enabled: false
  labels: {}
