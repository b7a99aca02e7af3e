# Generated from charts/herald by hack/generate.py. Replace each herald:VERSION with the image that you pushed, then:
#   kubectl apply --server-side -f herald.yaml
# `kubectl delete -f` would delete the CRD, and with it every KafkaCluster.
apiVersion: v1
kind: Namespace
metadata:
  name: herald-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
# Source: herald/templates/rbac.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: herald
  namespace: "herald-system"
  labels:
    app.kubernetes.io/name: herald
    app.kubernetes.io/version: "0.1.0"
---
# Source: herald/templates/crd.yaml
# The one source of the KafkaCluster schema. The chart installs this file, `herald` compiles it in for its
# offline checks, and docs/resource.md is generated from it.
# Each rule has a twin in src/listeners/validate*.cpp; tests/integration/cli/manifest_cases.yaml runs both.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kafkaclusters.kafka.herald.dev
  annotations:
    # Deleting the CRD would delete every Kafka cluster.
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
spec:
  group: kafka.herald.dev
  scope: Namespaced
  names: {kind: KafkaCluster, listKind: KafkaClusterList, plural: kafkaclusters, singular: kafkacluster, shortNames: [kc]}
  versions:
  - name: v1
    served: true
    storage: true
    subresources:
      status: {}
      scale: {specReplicasPath: .spec.brokers.replicas, statusReplicasPath: .status.replicas, labelSelectorPath: .status.selector}
    additionalPrinterColumns:
    - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
    - {name: Reason, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].reason'}
    - {name: Brokers, type: integer, jsonPath: .status.replicas}
    - {name: Serving, type: integer, jsonPath: .status.readyBrokers}
    - {name: Bootstrap, type: string, jsonPath: '.status.listeners[0].bootstrapServers'}
    - {name: Message, type: string, priority: 1, jsonPath: '.status.conditions[?(@.type=="Ready")].message'}
    - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
    schema:
      openAPIV3Schema:
        description: A Kafka cluster whose brokers advertise the addresses that Kubernetes really gave them.
        type: object
        # Rules that span parts of the spec stand here: on `spec`, they would also be run on its bare default.
        x-kubernetes-validations:
        - fieldPath: .metadata.name
          rule: self.metadata.name.matches('^[a-z]([-a-z0-9]*[a-z0-9])?$')
          message: Services are named after the cluster; use lower-case letters, digits and '-', start with a letter and do not end with '-'
        - fieldPath: .metadata.name
          rule: size(self.metadata.name) <= 41
          message: the pods' revision label, <name>-controller-<hash>, would pass 63 characters; use a name of at most 41
        - fieldPath: .spec.listeners
          rule: self.spec.listeners.all(l, size(self.metadata.name) + size(l.name) <= 52)
          messageExpression: >-
            'the Service name %s-%s-bootstrap would pass 63 characters; shorten the name of the cluster or of the listener'.format([
            self.metadata.name, self.spec.listeners.filter(l, size(self.metadata.name) + size(l.name) > 52)[0].name])
        - fieldPath: .spec.listeners
          rule: >-
            self.spec.listeners.all(l, l.?basePort.orValue(0) +
            (has(self.spec.existing) ? self.spec.existing.nodeIdOffset : self.spec.brokers.replicas - 1) <= 65535)
          messageExpression: >-
            'basePort + broker id would pass 65535 on listener %s; lower its basePort'.format([
            self.spec.listeners.filter(l, l.?basePort.orValue(0) +
            (has(self.spec.existing) ? self.spec.existing.nodeIdOffset : self.spec.brokers.replicas - 1) > 65535)[0].name])
        - fieldPath: .spec.listeners
          rule: >-
            self.spec.listeners.all(l, !(has(l.sharedIP) || l.type == 'tcpRoute') || !has(l.basePort) ||
            !l.?bootstrap.?enabled.orValue(true) ||
            [l.?bootstrap.?port.orValue(l.port) - l.basePort - self.spec.?existing.?nodeIdOffset.orValue(0)].all(ordinal,
            ordinal < 0 || ordinal >= (has(self.spec.existing) ? 1 : self.spec.brokers.replicas)))
          message: >-
            on a shared address (sharedIP or tcpRoute), the bootstrap port is also a broker's port, basePort + id;
            set basePort above it, or set bootstrap.port
        - fieldPath: .spec.brokers.replicas
          rule: >-
            has(self.spec.existing) || !self.spec.controllers.combined ||
            self.spec.brokers.replicas >= self.spec.controllers.replicas
          message: combined controllers run in the first brokers, and there are too few; keep at least controllers.replicas brokers
        - fieldPath: .spec.existing
          rule: has(self.spec.existing) == has(oldSelf.spec.existing)
          message: cannot be added or removed, as that would change who owns the brokers; create another KafkaCluster
        - fieldPath: .spec.controllers.combined
          rule: has(self.spec.existing) || self.spec.controllers.combined == oldSelf.spec.controllers.combined
          message: cannot change, as the quorum's data would have to move; create another KafkaCluster
        - fieldPath: .spec.controllers.replicas
          rule: >-
            has(self.spec.existing) || !oldSelf.spec.controllers.combined ||
            self.spec.controllers.replicas == oldSelf.spec.controllers.replicas
          message: cannot change while controllers are combined with brokers; scale brokers.replicas instead
        properties:
          apiVersion: {type: string}
          kind: {type: string}
          metadata:
            type: object
            properties:
              name: {type: string, maxLength: 253}
          spec:
            description: What to run. An empty spec is three brokers, three controllers and an internal listener on 9092.
            type: object
            default: {}
            properties:
              image:
                description: A stock Apache Kafka image, 4.0 or later. Without it, a new cluster takes the chart's kafkaImage and keeps it. A change is a safe roll.
                type: string
                minLength: 1
                maxLength: 512
              metadataVersion:
                description: Kafka's metadata.version, such as "4.3" or "4.3-IV0". It moves only when this field does, never with the image.
                type: string
                minLength: 1
                maxLength: 16
                x-kubernetes-validations:
                - rule: self.matches('^[0-9]+[.][0-9]+(-IV[0-9]+)?$')
                  message: not a metadata version; write one such as "4.3" or "4.3-IV0"
              deletionPolicy:
                description: >-
                  What deleting the KafkaCluster leaves. Retain keeps volumes, identity, authorities and outside Services, so that
                  creating it again restores data, addresses and trust. Delete keeps only volumes and identity.
                type: string
                enum: [Retain, Delete]
                default: Retain
              brokers:
                description: The brokers. Broker N is pod <cluster>-broker-N and has node id N. Ignored with `existing`.
                type: object
                default: {}
                properties:
                  replicas:
                    description: The number of brokers, which `kubectl scale` sets. A broker leaves only once its replicas have moved.
                    type: integer
                    minimum: 1
                    maximum: 1000
                    default: 3
                  drainBytesPerSecond:
                    description: The throttle on moving replicas off brokers that leave. The default is 50 MiB.
                    type: integer
                    format: int64
                    minimum: 1
                    default: 52428800
                  storage:
                    description: Each broker's volume. Herald never deletes one.
                    type: object
                    default: {}
                    x-kubernetes-validations: &storage-rules
                    - fieldPath: .className
                      rule: has(self.className) == has(oldSelf.className) && (!has(self.className) || self.className == oldSelf.className)
                      message: cannot change, as volumes cannot move between classes; create another KafkaCluster
                    properties:
                      size:
                        description: The size of the volume. It can grow, where the storage class allows that, and never shrink.
                        type: string
                        minLength: 1
                        maxLength: 16
                        default: 10Gi
                        x-kubernetes-validations: &size-rules
                        - rule: self.matches('^[0-9]+([.][0-9]+)?[MGTP]i?$') && self.matches('[1-9]')
                          message: not a size; write one such as 500Mi, 100Gi or 2Ti
                        - rule: '!isQuantity(self) || quantity(self).compareTo(quantity(oldSelf)) >= 0'
                          message: volumes cannot shrink; keep the size or raise it
                      className: &storage-class
                        description: The StorageClass, if not the default one. Immutable.
                        type: string
                        minLength: 1
                        maxLength: 253
                  resources: &resources
                    description: Requests and limits of the kafka container.
                    type: object
                    properties:
                      requests:
                        description: What the container is guaranteed, by resource name.
                        type: object
                        additionalProperties: {x-kubernetes-int-or-string: true}
                      limits:
                        description: The most that it may use, by resource name.
                        type: object
                        additionalProperties: {x-kubernetes-int-or-string: true}
                  jvmOptions: &jvm-options
                    description: Options for Kafka's JVM, such as "-Xms2g -Xmx2g".
                    type: string
                    maxLength: 4096
                  podTemplate: &pod-template
                    description: >-
                      A pod template (metadata and spec) that is merged over Herald's. Lists of named items, such as containers,
                      volumes and env, merge by name. Herald's containers are `kafka` and `sidecar`.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
              controllers:
                description: The KRaft controllers. Controller N is pod <cluster>-controller-N and has node id 9000 + N. Ignored with `existing`.
                type: object
                default: {}
                properties:
                  replicas:
                    description: The number of voters. Three survive one failure, and five survive two. Immutable when combined.
                    type: integer
                    minimum: 1
                    maximum: 9
                    default: 3
                  combined:
                    description: Run no controller pods; the first `replicas` brokers also vote. Immutable.
                    type: boolean
                    default: false
                  storage:
                    description: Each controller's volume. Herald never deletes one.
                    type: object
                    default: {}
                    x-kubernetes-validations: *storage-rules
                    properties:
                      size:
                        description: The size of the volume. It can grow, where the storage class allows that, and never shrink.
                        type: string
                        minLength: 1
                        maxLength: 16
                        default: 2Gi
                        x-kubernetes-validations: *size-rules
                      className: *storage-class
                  resources: *resources
                  jvmOptions: *jvm-options
                  podTemplate: *pod-template
              existing:
                description: >-
                  Manage only the listeners of a StatefulSet that you run, in place of `brokers` and `controllers`.
                  `herald inject` adds the sidecar to it. Cannot be added or removed later.
                type: object
                required: [statefulSet]
                x-kubernetes-validations:
                - fieldPath: .restartPods
                  rule: '!self.restartPods || has(self.admin)'
                  message: Herald restarts a pod only after asking Kafka whether that is safe; set existing.admin too
                properties:
                  statefulSet:
                    description: The name of the StatefulSet, in this namespace.
                    type: string
                    minLength: 1
                    maxLength: 63
                  nodeIdOffset:
                    description: The node id of the pod with ordinal 0.
                    type: integer
                    minimum: 0
                    maximum: 1000000
                    default: 0
                  restartPods:
                    description: Let Herald restart a pod whose address changed. Otherwise status says RestartRequired. Needs `admin`.
                    type: boolean
                    default: false
                  admin:
                    description: How Herald may ask Kafka what it advertises and whether a restart is safe. Without it, Ready is Unknown.
                    type: object
                    required: [port]
                    properties:
                      port:
                        description: The port of a listener of your own.
                        <<: &port {type: integer, minimum: 1, maximum: 65535}
                      secretName:
                        description: A Secret whose client.properties says how to connect to that listener. Not needed for PLAINTEXT.
                        <<: &name {type: string, minLength: 1, maxLength: 253}
              config:
                description: >-
                  Kafka settings, as strings, numbers or booleans. Those that Herald derives (listeners, the quorum, node identity,
                  log directories, the authorizer, key stores and config providers) are refused.
                <<: &settings
                  type: object
                  maxProperties: 512
                  additionalProperties: {x-kubernetes-preserve-unknown-fields: true}
              denyByDefault:
                description: Refuse access to topics and groups that have no ACL. Otherwise they are open to every client that a listener lets in.
                type: boolean
                default: false
              networkPolicy:
                description: Create a NetworkPolicy that keeps the internal ports to the cluster's pods and the operator, and applies allowedPeers.
                type: boolean
                default: true
              certificates:
                description: The certificates that Herald issues. All are renewed ahead of expiry.
                type: object
                default: {}
                properties:
                  lifetime:
                    description: How long a broker's or controller's certificate lasts, in h, m and s. At least 60s.
                    default: 2160h
                    <<: &duration
                      type: string
                      minLength: 1
                      maxLength: 21
                      x-kubernetes-validations:
                      - rule: self.matches('^([0-9]{1,6}h)?([0-9]{1,6}m)?([0-9]{1,6}s)?$') && duration(self) >= duration('60s')
                        message: not a duration of at least 60s; write one in h, m and s, such as 2160h or 1h30m
                  authorityLifetime:
                    description: How long a certificate authority lasts, in h, m and s. At least 60s.
                    default: 43800h
                    <<: *duration
              users:
                description: Users, applied without a restart. Users made by other means are left alone.
                type: array
                maxItems: 1000
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items:
                  type: object
                  required: [name]
                  properties:
                    name:
                      description: The SCRAM user name, or the common name of a client certificate.
                      type: string
                      minLength: 1
                      maxLength: 64
                      x-kubernetes-validations:
                      - rule: self.matches('^[A-Za-z0-9._@-]+$')
                        message: other characters could be read as part of a principal or a list; use only letters, digits and . _ @ -
                    passwordSecret:
                      description: Where the SCRAM password is. Without it, the user has none.
                      type: object
                      required: [name]
                      properties:
                        name:
                          description: A Secret in this namespace.
                          <<: *name
                        key:
                          description: The key that holds the password.
                          default: password
                          <<: *name
                    admin:
                      description: Allow changes to the cluster, which are voters, broker settings, users and ACLs.
                      type: boolean
                      default: false
              listeners:
                description: The ways in for clients. Herald adds its own for replication and controllers.
                type: array
                minItems: 1
                maxItems: 16
                default: [{name: apps, type: internal, port: 9092, tls: false, insecure: false}]
                x-kubernetes-validations:
                - rule: self.all(a, self.exists_one(b, a.name == b.name))
                  messageExpression: >-
                    'two listeners are named %s; give each its own name'.format([
                    self.filter(a, !self.exists_one(b, a.name == b.name))[0].name])
                - rule: self.all(a, self.exists_one(b, a.port == b.port))
                  messageExpression: >-
                    'two listeners use port %d; give each its own port'.format([
                    self.filter(a, !self.exists_one(b, a.port == b.port))[0].port])
                - rule: >-
                    self.all(n, oldSelf.all(o, n.name != o.name || n.type == o.type && n.port == o.port && n.tls == o.tls &&
                    has(n.authentication) == has(o.authentication) && (!has(n.authentication) ||
                    n.authentication.type == o.authentication.type && (!has(n.authentication.mechanism) ||
                    !has(o.authentication.mechanism) || n.authentication.mechanism == o.authentication.mechanism))))
                  message: >-
                    changing a listener's type, port, tls or kind of authentication would cut off its clients;
                    add a listener with a new name and port, move the clients to it, then remove the old one
                items:
                  type: object
                  required: [name, type, port]
                  x-kubernetes-validations:
                  # Security.
                  - rule: >-
                      self.insecure || self.tls && has(self.authentication) || self.type in ['internal', 'clusterIP', 'localhost'] &&
                      !self.?bootstrap.?externalIPs.hasValue() && !(has(self.brokers) && self.brokers.exists(b, has(b.externalIPs)))
                    message: >-
                      this listener can be reached from outside the cluster; set tls: true and authentication,
                      or accept the risk with insecure: true
                  - fieldPath: .authentication
                    rule: self.tls || !has(self.authentication) || self.authentication.type != 'tls'
                    message: 'client certificates need TLS; set tls: true'
                  - fieldPath: .certificate
                    rule: self.tls || !has(self.certificate)
                    message: 'a certificate needs TLS; set tls: true, or remove it'
                  # What a type needs.
                  - fieldPath: .tls
                    rule: self.tls || !(self.type in ['tlsRoute', 'ingress'])
                    message: 'this type routes by the server name in the TLS handshake; set tls: true'
                  - fieldPath: .advertisedHost
                    rule: >-
                      !(self.type in ['tlsRoute', 'ingress']) || has(self.advertisedHost) &&
                      (self.advertisedHost.contains('{id}') || self.advertisedHost.contains('{pod}'))
                    message: this type tells brokers apart by host name; set a template with {id} or {pod}, such as b{id}.kafka.example.com
                  - fieldPath: .bootstrap.host
                    rule: >-
                      !(self.type in ['tlsRoute', 'ingress']) || !self.?bootstrap.?enabled.orValue(true) ||
                      self.?bootstrap.?host.hasValue()
                    message: 'this type routes the bootstrap by host name too; set one, or set bootstrap.enabled: false'
                  - fieldPath: .basePort
                    rule: has(self.basePort) || !(self.type in ['localhost', 'tcpRoute'] || has(self.sharedIP))
                    message: the brokers share one host, so each needs its own port; set basePort, and broker N gets basePort + N
                  - fieldPath: .gateway
                    rule: has(self.gateway) || !(self.type in ['tlsRoute', 'tcpRoute'])
                    message: routes attach to a Gateway; set gateway.name
                  # What a type has no use for.
                  - fieldPath: .basePort
                    rule: "!has(self.basePort) || self.type in ['clusterIP', 'nodePort', 'loadBalancer', 'tcpRoute', 'localhost']"
                    message: applies only to clusterIP, nodePort, loadBalancer, tcpRoute and localhost; remove it, or change the type
                  - fieldPath: .gateway
                    rule: "!has(self.gateway) || self.type in ['tlsRoute', 'tcpRoute']"
                    message: applies only to tlsRoute and tcpRoute; remove it, or change the type
                  - fieldPath: .nodeAddress
                    rule: "!has(self.nodeAddress) || self.type in ['nodePort', 'hostPort']"
                    message: applies only to nodePort and hostPort; remove it, or change the type
                  - fieldPath: .className
                    rule: "!has(self.className) || self.type in ['loadBalancer', 'ingress']"
                    message: applies only to loadBalancer and ingress; remove it, or change the type
                  - fieldPath: .trafficPolicy
                    rule: "!has(self.trafficPolicy) || self.type in ['nodePort', 'loadBalancer']"
                    message: applies only to nodePort and loadBalancer; remove it, or change the type
                  - fieldPath: .sharedIP
                    rule: "!has(self.sharedIP) || self.type == 'loadBalancer'"
                    message: &only-load-balancer applies only to loadBalancer; remove it, or change the type
                  - fieldPath: .sourceRanges
                    rule: "!has(self.sourceRanges) || self.type == 'loadBalancer'"
                    message: *only-load-balancer
                  - fieldPath: .allocateNodePorts
                    rule: "!has(self.allocateNodePorts) || self.type == 'loadBalancer'"
                    message: *only-load-balancer
                  - fieldPath: .allowedPeers
                    rule: "!has(self.allowedPeers) || self.type != 'localhost'"
                    message: a localhost listener has no peers on the network; remove it, or change the type
                  - rule: >-
                      self.type == 'loadBalancer' || !self.?bootstrap.?loadBalancerIP.hasValue() &&
                      !(has(self.brokers) && self.brokers.exists(b, has(b.loadBalancerIP)))
                    message: loadBalancerIP applies only to loadBalancer; remove it, or change the type
                  - rule: >-
                      self.type in ['nodePort', 'loadBalancer'] || !self.?bootstrap.?nodePort.hasValue() &&
                      !(has(self.brokers) && self.brokers.exists(b, has(b.nodePort)))
                    message: nodePort applies only to nodePort and loadBalancer; remove it, or change the type
                  - rule: >-
                      self.type in ['clusterIP', 'nodePort', 'loadBalancer'] || !self.?bootstrap.?externalIPs.hasValue() &&
                      !(has(self.brokers) && self.brokers.exists(b, has(b.externalIPs)))
                    message: externalIPs applies only to clusterIP, nodePort and loadBalancer; remove it, or change the type
                  - rule: >-
                      !(self.type in ['internal', 'hostPort', 'localhost']) ||
                      size(self.?annotations.orValue({})) + size(self.?labels.orValue({})) == 0 && !(has(self.brokers) &&
                      self.brokers.exists(b, size(b.?annotations.orValue({})) + size(b.?labels.orValue({})) > 0))
                    message: this type has no Service per broker to carry annotations or labels; remove them, or change the type
                  - rule: >-
                      !(self.type in ['hostPort', 'localhost']) || !has(self.ipFamilies) && !has(self.ipFamilyPolicy) &&
                      size(self.?bootstrap.?annotations.orValue({})) + size(self.?bootstrap.?labels.orValue({})) == 0
                    message: this type has no Service to carry IP families, or bootstrap annotations or labels; remove them, or change the type
                  properties:
                    name:
                      description: A DNS label that starts with a letter. Kafka knows "my-apps" as MY_APPS.
                      type: string
                      minLength: 1
                      maxLength: 63
                      x-kubernetes-validations:
                      - rule: self.matches('^[a-z]([-a-z0-9]*[a-z0-9])?$')
                        message: Services are named after the listener; use lower-case letters, digits and '-', start with a letter and do not end with '-'
                      - rule: "!(self in ['broker', 'controller', 'replication'])"
                        message: Herald uses the names broker, controller and replication itself; choose another
                    type:
                      description: >-
                        How clients reach a broker. internal: the pod's DNS name. clusterIP: a Service per broker. nodePort and hostPort:
                        the node's address. loadBalancer: a balancer per broker. tlsRoute and ingress: a host name per broker, routed
                        by SNI. tcpRoute: a Gateway port per broker. localhost: a forwarded port per broker. Immutable.
                      type: string
                      maxLength: 16
                      enum: [internal, clusterIP, nodePort, hostPort, loadBalancer, tlsRoute, tcpRoute, ingress, localhost]
                    port:
                      description: The port that brokers bind, and that the bootstrap Service has. Not 9089 to 9091. Immutable.
                      <<: *port
                      x-kubernetes-validations:
                      - rule: self < 9089 || self > 9091
                        message: Herald uses ports 9089 to 9091 for its sidecar, controllers and replication; choose another
                    tls:
                      description: Encrypt with TLS. Each broker's certificate covers the addresses that clients dial. Immutable.
                      type: boolean
                      default: false
                    insecure:
                      description: Allow a listener that is reachable from outside the cluster to lack TLS or authentication.
                      type: boolean
                      default: false
                    authentication:
                      description: How clients prove who they are. Without it, anyone who can connect is let in.
                      type: object
                      required: [type]
                      x-kubernetes-validations:
                      - fieldPath: .mechanism
                        rule: has(self.mechanism) == (self.type == 'custom')
                        message: type custom needs a SASL mechanism, and no other type takes one; set both, such as custom with PLAIN, or neither
                      - fieldPath: .secretName
                        rule: "!has(self.secretName) || self.type in ['custom', 'tls']"
                        message: applies only to types custom and tls; name SCRAM passwords in spec.users
                      properties:
                        type:
                          description: SCRAM, with the passwords of spec.users; tls, with client certificates; or custom, with any SASL mechanism. Immutable.
                          type: string
                          maxLength: 16
                          enum: [scram-sha-512, scram-sha-256, tls, custom]
                        mechanism:
                          description: For custom, the SASL mechanism, such as PLAIN or OAUTHBEARER. Immutable.
                          type: string
                          minLength: 1
                          maxLength: 20
                          x-kubernetes-validations:
                          - rule: self.matches('^[A-Z0-9_-]+$')
                            message: not the name of a SASL mechanism; write one in upper case, such as PLAIN or OAUTHBEARER
                        config:
                          description: >-
                            For custom, Kafka settings without their listener.name.<name>. prefix. OAUTHBEARER needs
                            oauthbearer.sasl.server.callback.handler.class. Key stores, trust stores and principal mapping are refused.
                          <<: *settings
                        secretName:
                          description: For custom, a Secret whose keys are further settings. For tls, a Secret whose ca.crt signs the clients' certificates.
                          <<: *name
                    certificate:
                      description: The brokers' certificate on this listener. Needs `tls`.
                      type: object
                      minProperties: 1
                      properties:
                        secretName:
                          description: A Secret with your own tls.crt, tls.key and perhaps ca.crt, in place of Herald's certificates.
                          <<: *name
                        extraNames:
                          description: More DNS names or IP addresses for Herald's certificates to cover.
                          type: array
                          minItems: 1
                          maxItems: 64
                          items:
                            <<: *name
                            x-kubernetes-validations:
                            - rule: isIP(self) || self.matches('^([*][.])?[A-Za-z0-9._-]+$')
                              message: not a DNS name or an IP address; write one with no scheme or port
                    advertisedHost:
                      description: >-
                        The host that each broker advertises, in place of what the type gives. A template over {id}, {pod}, {cluster},
                        {namespace}, {node} and {zone}. tlsRoute and ingress need it.
                      <<: &host
                        type: string
                        minLength: 1
                        maxLength: 253
                        x-kubernetes-validations:
                        - rule: >-
                            !(self in ['0.0.0.0', '::']) &&
                            (isIP(self) || self.matches('^([A-Za-z0-9._-]|[{](id|pod|cluster|namespace|node|zone)[}])+$'))
                          message: >-
                            not a host that clients can dial; write a name or an IP address with no scheme or port, whose only
                            placeholders are {id}, {pod}, {cluster}, {namespace}, {node} and {zone}
                    advertisedPort:
                      description: The port that every broker advertises, where something in between translates ports.
                      <<: *port
                    basePort:
                      description: >-
                        Gives broker N the outside port basePort + N. On nodePort, that fixes its node port. localhost, tcpRoute and
                        sharedIP need it; clusterIP and loadBalancer may have it.
                      <<: *port
                    annotations:
                      description: Annotations for each broker's Service and route. Values are templates, like advertisedHost.
                      <<: &strings
                        type: object
                        maxProperties: 64
                        additionalProperties: {type: string}
                    labels:
                      description: Labels for each broker's Service and route. Values are templates, like advertisedHost.
                      <<: *strings
                    className:
                      description: For loadBalancer, the loadBalancerClass. For ingress, the IngressClass.
                      <<: *name
                    sourceRanges:
                      description: For loadBalancer, the client networks that the balancer lets in.
                      type: array
                      minItems: 1
                      maxItems: 256
                      items: &cidr
                        type: string
                        minLength: 1
                        maxLength: 49
                        x-kubernetes-validations:
                        - rule: isCIDR(self)
                          message: not a network; write one such as 203.0.113.0/24 or 2001:db8::/32
                    trafficPolicy:
                      description: For nodePort and loadBalancer, the Services' externalTrafficPolicy. Local keeps the client's address.
                      type: string
                      enum: [Cluster, Local]
                    ipFamilies:
                      description: The Services' IP families, the preferred one first.
                      type: array
                      minItems: 1
                      maxItems: 2
                      x-kubernetes-list-type: set
                      items: {type: string, enum: [IPv4, IPv6]}
                    ipFamilyPolicy:
                      description: The Services' ipFamilyPolicy.
                      type: string
                      enum: [SingleStack, PreferDualStack, RequireDualStack]
                    allocateNodePorts:
                      description: For loadBalancer, whether its Services also get node ports. Kubernetes' default is true.
                      type: boolean
                    sharedIP:
                      description: >-
                        For loadBalancer, one address for the bootstrap and all brokers. Needs basePort, and a balancer that lets
                        Services share an address.
                      <<: &ip
                        type: string
                        minLength: 1
                        maxLength: 45
                        x-kubernetes-validations:
                        - rule: isIP(self)
                          message: not an IP address; write one such as 203.0.113.7 or 2001:db8::7
                    nodeAddress:
                      description: For nodePort and hostPort, which of the node's addresses to advertise.
                      type: object
                      minProperties: 1
                      x-kubernetes-validations:
                      - rule: '!has(self.label) || !has(self.annotation)'
                        message: the address comes from one place; set label or annotation, not both
                      properties:
                        types:
                          description: The address types to try, in order. By default, external ones come before internal ones.
                          type: array
                          minItems: 1
                          maxItems: 5
                          items: {type: string, enum: [ExternalDNS, ExternalIP, InternalDNS, InternalIP, Hostname]}
                        ipFamily:
                          description: Take only an address of this family.
                          type: string
                          enum: [IPv4, IPv6]
                        cidr:
                          description: Take only an address in this network.
                          <<: *cidr
                        label:
                          description: Take the address from this label of the node.
                          <<: *name
                        annotation:
                          description: Take the address from this annotation of the node.
                          <<: *name
                    gateway:
                      description: For tlsRoute and tcpRoute, the Gateway that the routes attach to.
                      type: object
                      required: [name]
                      properties:
                        name:
                          description: The Gateway's name.
                          <<: *name
                        namespace:
                          description: Its namespace, if not the cluster's.
                          <<: *name
                        sectionName:
                          description: For tlsRoute, which of the Gateway's listeners to use.
                          <<: *name
                    maxConnections:
                      description: The most connections that each broker accepts on this listener.
                      <<: &count {type: integer, minimum: 1, maximum: 2147483647}
                    maxConnectionRate:
                      description: The most new connections per second that each broker accepts on this listener.
                      <<: *count
                    settleSeconds:
                      description: How long a roll waits after each broker, for a balancer that is slow to register targets.
                      type: integer
                      minimum: 0
                      maximum: 3600
                    allowedPeers:
                      description: Who may connect, as the peers of a NetworkPolicy. Without it, anyone may.
                      type: array
                      minItems: 1
                      maxItems: 64
                      items:
                        type: object
                        minProperties: 1
                        properties:
                          podSelector:
                            description: Pods with these labels.
                            <<: &selector
                              type: object
                              properties:
                                matchLabels:
                                  description: Labels that must all be present.
                                  <<: *strings
                                matchExpressions:
                                  description: Requirements that must all hold.
                                  type: array
                                  items:
                                    type: object
                                    required: [key, operator]
                                    properties:
                                      key: {type: string, description: The label.}
                                      operator: {type: string, enum: [In, NotIn, Exists, DoesNotExist], description: How it is compared.}
                                      values: {type: array, items: {type: string}, description: What it is compared with.}
                          namespaceSelector:
                            description: Pods in namespaces with these labels.
                            <<: *selector
                          ipBlock:
                            description: Clients in a network.
                            type: object
                            required: [cidr]
                            properties:
                              cidr: {type: string, description: The network.}
                              except: {type: array, items: {type: string}, description: Parts of it to leave out.}
                    bootstrap:
                      description: The address that clients start from, which leads to any ready broker. hostPort and localhost have no Service for it.
                      type: object
                      properties:
                        enabled:
                          description: Without a bootstrap Service, which saves a load balancer, bootstrapServers lists every broker.
                          type: boolean
                          default: true
                        host:
                          description: The host that status gives to clients, and that certificates cover. tlsRoute and ingress need it.
                          <<: *name
                          x-kubernetes-validations:
                          - rule: >-
                              !(self in ['0.0.0.0', '::']) && (isIP(self) || self.matches('^([A-Za-z0-9._-]|[{](cluster|namespace)[}])+$'))
                            message: >-
                              not a host that clients can dial; write a name or an IP address with no scheme or port, whose only
                              placeholders are {cluster} and {namespace}
                        port:
                          description: The bootstrap's port, if not the listener's.
                          <<: *port
                        nodePort: &node-port
                          description: For nodePort and loadBalancer, a fixed node port.
                          <<: *port
                        loadBalancerIP: &load-balancer-ip
                          description: For loadBalancer, the address to ask the balancer for.
                          <<: *ip
                        externalIPs: &external-ips
                          description: For clusterIP, nodePort and loadBalancer, the Service's externalIPs. They make a listener an outside one.
                          type: array
                          minItems: 1
                          maxItems: 8
                          items: *ip
                        annotations:
                          description: Annotations for the bootstrap's Service and route.
                          <<: *strings
                        labels:
                          description: Labels for the bootstrap's Service and route.
                          <<: *strings
                    brokers:
                      description: Exceptions for single brokers, which have the last word.
                      type: array
                      maxItems: 200
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys: [id]
                      items:
                        type: object
                        required: [id]
                        properties:
                          id:
                            description: The broker's node id. It need not exist yet.
                            type: integer
                            minimum: 0
                            maximum: 2147483647
                          advertisedHost:
                            description: The host that this broker advertises.
                            <<: *host
                          advertisedPort:
                            description: The port that this broker advertises.
                            <<: *port
                          nodePort: *node-port
                          loadBalancerIP: *load-balancer-ip
                          externalIPs: *external-ips
                          annotations:
                            description: More annotations for this broker's Service and route.
                            <<: *strings
                          labels:
                            description: More labels for this broker's Service and route.
                            <<: *strings
          status:
            description: What Herald observed.
            type: object
            properties:
              observedGeneration: {type: integer, format: int64, description: The generation of the spec that this status describes.}
              clusterId: {type: string, description: Kafka's cluster id.}
              replicas: {type: integer, description: The number of brokers that exist.}
              selector: {type: string, description: The label selector of the broker pods.}
              readyBrokers: {type: integer, description: The number of brokers that are ready.}
              metadataVersion: {type: string, description: The metadata.version that Kafka reports.}
              conditions:
                description: Ready means that Kafka itself reports the wanted addresses. Progressing says what Herald is doing or waiting for.
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [type]
                items:
                  type: object
                  required: [type, status]
                  properties:
                    type: {type: string, description: The name of the condition.}
                    status: {type: string, enum: ["True", "False", Unknown], description: Whether it holds.}
                    reason: {type: string, description: The cause as one word.}
                    message: {type: string, description: The cause in full.}
                    observedGeneration: {type: integer, format: int64, description: The generation that it was judged for.}
                    lastTransitionTime: {type: string, format: date-time, description: When its status last changed.}
              listeners:
                description: The addresses of each listener.
                type: array
                items:
                  type: object
                  properties:
                    name: {type: string, description: The listener's name.}
                    type: {type: string, description: The listener's type.}
                    protocol: {type: string, description: The security.protocol for clients.}
                    bootstrapServers: {type: string, description: The bootstrap.servers for clients. Set once every broker advertises the listener.}
                    message: {type: string, description: What the listener is waiting for.}
                    brokers:
                      description: Each broker's address.
                      type: array
                      items:
                        type: object
                        properties:
                          id: {type: integer, description: The broker's node id.}
                          pod: {type: string, description: The broker's pod.}
                          address: {type: string, description: The address that it should advertise.}
                          advertised: {type: string, description: The address that the running broker reports.}
                          source: {type: string, description: The object that the address comes from.}
                          state: {type: string, description: "Advertised, Pending or RestartRequired."}
                          message: {type: string, description: Why it is not Advertised.}
                          reachable: {type: boolean, description: Whether the operator reached this broker at the address. It never decides Ready.}
                          reachability: {type: string, description: What the operator found when it dialled the address.}
              controllers:
                description: The controllers.
                type: array
                items:
                  type: object
                  properties:
                    id: {type: integer, description: The controller's node id.}
                    pod: {type: string, description: The controller's pod.}
                    state: {type: string, description: Its part in the quorum.}
              drain:
                description: The progress of a scale-down.
                type: object
                properties:
                  brokers: {type: array, items: {type: integer}, description: The brokers that are being emptied.}
                  replicasLeft: {type: integer, description: The partition replicas that are still on them.}

---
# Source: herald/templates/rbac.yaml
# Where addresses come from. A Gateway is often in another namespace than Kafka.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: herald-addresses
  labels:
    app.kubernetes.io/name: herald
    app.kubernetes.io/version: "0.1.0"
rules:
- {apiGroups: [""], resources: [nodes], verbs: [list, watch]}
- {apiGroups: [gateway.networking.k8s.io], resources: [gateways], verbs: [get, list, watch]}
---
# Source: herald/templates/rbac.yaml
# Granted in the watched namespaces only. Herald cannot delete a volume.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: herald-clusters
  labels:
    app.kubernetes.io/name: herald
    app.kubernetes.io/version: "0.1.0"
rules:
- {apiGroups: [kafka.herald.dev], resources: [kafkaclusters], verbs: [get, list, watch, patch]}
- {apiGroups: [kafka.herald.dev], resources: [kafkaclusters/status], verbs: [patch]}
- {apiGroups: [kafka.herald.dev], resources: [kafkaclusters/finalizers], verbs: [update]}
- apiGroups: [""]
  resources: [services, configmaps, secrets, serviceaccounts]
  verbs: [get, list, watch, create, patch, update, delete]
- apiGroups: ["apps"]
  resources: [statefulsets]
  verbs: [get, list, watch, create, patch, update, delete]
- apiGroups: ["gateway.networking.k8s.io"]
  resources: [tlsroutes, tcproutes]
  verbs: [get, list, watch, create, patch, update, delete]
- apiGroups: ["networking.k8s.io"]
  resources: [networkpolicies, ingresses]
  verbs: [get, list, watch, create, patch, update, delete]
- apiGroups: ["policy"]
  resources: [poddisruptionbudgets]
  verbs: [get, list, watch, create, patch, update, delete]
- apiGroups: ["rbac.authorization.k8s.io"]
  resources: [roles, rolebindings]
  verbs: [get, list, watch, create, patch, update, delete]
- {apiGroups: [""], resources: [pods], verbs: [get, list, watch, patch, delete]}
- {apiGroups: [""], resources: [pods/eviction], verbs: [create]}
- {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [get, list, watch, patch]}
- {apiGroups: ["", events.k8s.io], resources: [events], verbs: [create, patch]}
---
# Source: herald/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: herald-addresses
  labels:
    app.kubernetes.io/name: herald
    app.kubernetes.io/version: "0.1.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: herald-addresses}
subjects:
- {kind: ServiceAccount, name: herald, namespace: "herald-system"}
---
# Source: herald/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: herald-clusters
  labels:
    app.kubernetes.io/name: herald
    app.kubernetes.io/version: "0.1.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: herald-clusters}
subjects:
- {kind: ServiceAccount, name: herald, namespace: "herald-system"}
---
# Source: herald/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: herald-leader
  namespace: "herald-system"
  labels:
    app.kubernetes.io/name: herald
    app.kubernetes.io/version: "0.1.0"
rules:
# RBAC cannot limit `create` to a name.
- {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
- {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [herald], verbs: [get, update]}
---
# Source: herald/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: herald-leader
  namespace: "herald-system"
  labels:
    app.kubernetes.io/name: herald
    app.kubernetes.io/version: "0.1.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: herald-leader}
subjects:
- {kind: ServiceAccount, name: herald, namespace: "herald-system"}

---
# Source: herald/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: herald
  namespace: "herald-system"
  labels:
    app.kubernetes.io/name: herald
    app.kubernetes.io/version: "0.1.0"
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: herald}
  template:
    metadata:
      labels:
        app.kubernetes.io/name: herald
        app.kubernetes.io/version: "0.1.0"
    spec:
      serviceAccountName: herald
      securityContext:
        runAsGroup: 65532
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels: {app.kubernetes.io/name: herald}
      containers:
      - name: operator
        image: "herald:0.1.0"
        imagePullPolicy: IfNotPresent
        command: [/herald]
        env:
        - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
        - {name: POD_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
        resources:
          limits:
            memory: 256Mi
          requests:
            cpu: 10m
            memory: 32Mi
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
        args:
        - operator
        - "--sidecar-image=herald:0.1.0"
        - "--kafka-image=apache/kafka:4.3.1"
        - --port=8080
        - --log-format=json
        ports:
        - {name: http, containerPort: 8080}
        readinessProbe:
          httpGet: {path: /readyz, port: http}
          periodSeconds: 2
          timeoutSeconds: 5
        livenessProbe:
          httpGet: {path: /healthz, port: http}
          timeoutSeconds: 5
          failureThreshold: 6

---
# Source: herald/templates/admission-policy.yaml
# What the CRD's own rules cannot check: maps of untyped values, which they do not see, and text of any length.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: kafkaclusters.kafka.herald.dev
  labels:
    app.kubernetes.io/name: herald
    app.kubernetes.io/version: "0.1.0"
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [kafka.herald.dev], apiVersions: [v1], resources: [kafkaclusters], operations: [CREATE, UPDATE]}
  matchConditions:
  # A spec that was stored before this policy must not stop its finalizer from being removed.
  - name: spec-changed
    expression: oldObject == null || dyn(object).spec != dyn(oldObject).spec
  variables:
  - name: spec
    expression: dyn(object).spec
  - name: config
    expression: variables.spec.?config.orValue({})
  - name: authenticated
    expression: >-
      variables.spec.listeners.filter(l, has(l.authentication)).map(l, {
      'where': dyn('spec.listeners[' + l.name + '].authentication.config'), 'type': dyn(l.authentication.type),
      'mechanism': dyn(l.authentication.?mechanism.orValue('')), 'config': dyn(l.authentication.?config.orValue({}))})
  - name: settings
    expression: >-
      [{'where': dyn('spec.config'), 'config': dyn(variables.config)}] + variables.authenticated
  # Each of these lists the places at fault.
  - name: malformed
    expression: >-
      variables.settings.map(s, s.config.filter(k, !k.matches('^[A-Za-z0-9._-]+$') ||
      type(s.config[k]) == list || type(s.config[k]) == map).map(k, s.where + '[' + k + ']').join(', ')).filter(w, w != '')
  - name: owned
    expression: >-
      variables.config.filter(k, k in [
      'listeners', 'advertised.listeners', 'listener.security.protocol.map', 'inter.broker.listener.name',
      'security.inter.broker.protocol', 'controller.listener.names', 'controller.quorum.voters',
      'controller.quorum.bootstrap.servers', 'controller.quorum.auto.join.enable', 'process.roles', 'node.id', 'broker.id',
      'broker.rack', 'log.dir', 'log.dirs', 'metadata.log.dir', 'cordoned.log.dirs', 'authorizer.class.name', 'super.users',
      'allow.everyone.if.no.acl.found', 'early.start.listeners', 'principal.builder.class', 'ssl.client.auth',
      'ssl.principal.mapping.rules', 'ssl.endpoint.identification.algorithm'] ||
      ['listener.name.', 'ssl.keystore.', 'ssl.truststore.', 'ssl.key.', 'ssl.allow.', 'config.providers'].exists(p, k.startsWith(p))
      ).map(k, 'spec.config[' + k + ']')
  - name: badMinimum
    expression: >-
      variables.config.filter(k, k == 'min.insync.replicas' && !((type(variables.config[k]) == int || type(variables.config[k]) == string) &&
      string(variables.config[k]).matches('^[1-9][0-9]{0,2}$'))).map(k, 'spec.config[' + k + ']')
  - name: notCustom
    expression: variables.authenticated.filter(a, a.type != 'custom' && size(a.config) > 0).map(a, a.where)
  - name: barred
    expression: >-
      variables.authenticated.map(a, a.config.filter(k, k.startsWith('ssl.keystore.') || k.startsWith('ssl.truststore.') ||
      k in ['ssl.principal.mapping.rules', 'principal.builder.class']).map(k, a.where + '[' + k + ']').join(', ')).filter(w, w != '')
  - name: unsigned
    expression: >-
      variables.authenticated.filter(a, a.mechanism == 'OAUTHBEARER' &&
      (string(a.config[?'oauthbearer.sasl.server.callback.handler.class'].orValue('')).trim() == '' ||
      a.config.exists(k, k.endsWith('.class') && type(a.config[k]) == string &&
      a.config[k].matches('OAuthBearerUnsecuredValidatorCallbackHandler|ClientJwtValidator')))).map(a, a.where)
  - name: unknownPlaceholders
    expression: >-
      variables.spec.listeners.filter(l, ([l] + l.?brokers.orValue([])).exists(entry,
      [entry.?annotations.orValue({}), entry.?labels.orValue({})].exists(m, m.exists(k, m[k].findAll('[{][A-Za-z]+[}]').exists(p, !p.matches('[{](id|pod|cluster|namespace|node|zone)[}]'))))) ||
      [l.?bootstrap.orValue({})].exists(entry,
      [entry.?annotations.orValue({}), entry.?labels.orValue({})].exists(m, m.exists(k, m[k].findAll('[{][A-Za-z]+[}]').exists(p, !p.matches('[{](cluster|namespace)[}]')))))
      ).map(l, 'spec.listeners[' + l.name + ']')
  validations:
  - expression: size(variables.malformed) == 0
    message: "not a Kafka setting; use a key of letters, digits and . _ -, and a string, number or boolean as its value"
    messageExpression: >-
      variables.malformed.join(', ') + ': not a Kafka setting; use a key of letters, digits and . _ -, and a string, number or boolean as its value'
  - expression: size(variables.owned) == 0
    message: "Herald derives this setting; remove it, and use the fields of the spec, such as listeners, users and denyByDefault"
    messageExpression: >-
      variables.owned.join(', ') + ': Herald derives this setting; remove it, and use the fields of the spec, such as listeners, users and denyByDefault'
  - expression: size(variables.badMinimum) == 0
    message: "not a number of replicas; use a whole number from 1 to 999"
    messageExpression: >-
      variables.badMinimum.join(', ') + ': not a number of replicas; use a whole number from 1 to 999'
  - expression: size(variables.notCustom) == 0
    message: "applies only to authentication of type custom; remove it, or change the type"
    messageExpression: >-
      variables.notCustom.join(', ') + ': applies only to authentication of type custom; remove it, or change the type'
  - expression: size(variables.barred) == 0
    message: "Herald owns key stores, trust stores and the mapping to principals; remove it, and use certificate.secretName for a certificate of your own"
    messageExpression: >-
      variables.barred.join(', ') + ': Herald owns key stores, trust stores and the mapping to principals; remove it, and use certificate.secretName for a certificate of your own'
  - expression: size(variables.unsigned) == 0
    message: "OAUTHBEARER would accept unsigned tokens; set oauthbearer.sasl.server.callback.handler.class to a validator that checks signatures, such as org.apache.kafka.common.security.oauthbearer.OAuthBearerValidatorCallbackHandler"
    messageExpression: >-
      variables.unsigned.join(', ') + ': OAUTHBEARER would accept unsigned tokens; set oauthbearer.sasl.server.callback.handler.class to a validator that checks signatures, such as org.apache.kafka.common.security.oauthbearer.OAuthBearerValidatorCallbackHandler'
  - expression: size(variables.unknownPlaceholders) == 0
    message: "an annotation or label has an unknown placeholder; use only {cluster} and {namespace}, and for brokers also {id}, {pod}, {node} and {zone}"
    messageExpression: >-
      variables.unknownPlaceholders.join(', ') + ': an annotation or label has an unknown placeholder; use only {cluster} and {namespace}, and for brokers also {id}, {pod}, {node} and {zone}'
---
# Source: herald/templates/admission-policy.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: kafkaclusters.kafka.herald.dev
  labels:
    app.kubernetes.io/name: herald
    app.kubernetes.io/version: "0.1.0"
spec:
  policyName: kafkaclusters.kafka.herald.dev
  validationActions: [Deny]
