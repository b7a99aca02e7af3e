# Manifests that the API server and `herald render` must judge alike.
# A case gives a `spec`, or one `listener` whose name, type and port default to a, internal and 9092; and perhaps
# the cluster's `name`. With `refused`, both must refuse it and say all of those words.

# Accepted.
no spec: {}
empty spec: {spec: {}}
null spec: {spec: null}
null fields: {spec: {brokers: null, config: {num.partitions: null}, listeners: null}}
longest cluster name: {name: a2345678901234567890123456789012345678901}
longest Service name: {name: a2345678901234567890123456789012345678901, listener: {name: a2345678901}}
most nodes: {spec: {brokers: {replicas: 1000}, controllers: {replicas: 9}}}
combined: {spec: {brokers: {replicas: 1}, controllers: {replicas: 1, combined: true}}}
pool options:
  spec:
    brokers:
      storage: {size: 1.5Ti, className: fast}
      resources: {requests: {cpu: 1, memory: 2Gi}, limits: {cpu: 1500m}}
      jvmOptions: -Xmx1g
      podTemplate: {spec: {containers: [{name: kafka, env: [{name: A, value: b}]}]}}
settings of each kind: {spec: {config: {num.partitions: 3, a.ratio: 0.5, auto.create.topics.enable: false, compression.type: zstd}}}
settings near owned ones: {spec: {config: {ssl.enabled.protocols: TLSv1.3, log.dir.failure.timeout.ms: 1, ssl.keymanager.algorithm: PKIX}}}
shortest lifetimes: {spec: {certificates: {lifetime: 60s, authorityLifetime: 1h30m}}}
longest lifetime: {spec: {certificates: {lifetime: 999999h999999m999999s}}}
metadata version: {spec: {metadataVersion: 4.3-IV0}}
users: {spec: {users: [{name: app.one@example.com, passwordSecret: {name: s}}, {name: Root_1, admin: true}]}}
existing: {spec: {existing: {statefulSet: kafka, nodeIdOffset: 100, restartPods: true, admin: {port: 9093}}}}
existing ignores pools: {spec: {existing: {statefulSet: kafka}, brokers: {replicas: 1}, controllers: {combined: true}}}
ports beside the reserved ones: {spec: {listeners: [{name: a, type: internal, port: 9088}, {name: b-2, type: clusterIP, port: 9092}]}}
highest base port: {listener: {type: localhost, basePort: 65533}}
secured outside listener: {listener: {type: loadBalancer, tls: true, authentication: {type: scram-sha-512}}}
client certificates: {listener: {type: nodePort, tls: true, authentication: {type: tls, secretName: clients}}}
insecure on purpose: {listener: {type: hostPort, insecure: true, nodeAddress: {types: [InternalIP], cidr: 10.0.0.1/8}}}
empty annotations on internal: {listener: {annotations: {}, labels: {}, brokers: []}}
annotated internal bootstrap: {listener: {bootstrap: {annotations: {a: "{cluster}.{namespace}"}}, ipFamilies: [IPv6]}}
every placeholder: {listener: {advertisedHost: "b{id}.{pod}.{node}.{zone}.{cluster}.{namespace}.example.com"}}
IPv6 host: {listener: {brokers: [{id: 7, advertisedHost: "2001:db8::1", advertisedPort: 443}]}}
JSON in an annotation: {listener: {type: clusterIP, annotations: {a: '{"ports": {"9092": {}}, "name": "b{id}"}'}}}
certificate names: {listener: {tls: true, certificate: {extraNames: ["*.example.com", "2001:db8::1", 10.0.0.1]}}}
every balancer option:
  listener:
    type: loadBalancer
    insecure: true
    className: example.com/lb
    sourceRanges: [203.0.113.0/24, "2001:db8::/32"]
    trafficPolicy: Local
    ipFamilies: [IPv6, IPv4]
    ipFamilyPolicy: RequireDualStack
    allocateNodePorts: false
    maxConnections: 10
    maxConnectionRate: 5
    settleSeconds: 30
    allowedPeers: [{podSelector: {}}, {ipBlock: {cidr: 10.0.0.0/8}}]
    bootstrap: {host: kafka.example.com, port: 443, nodePort: 30000, loadBalancerIP: 203.0.113.1, externalIPs: [203.0.113.2]}
    brokers: [{id: 0, nodePort: 30001, loadBalancerIP: 203.0.113.3, labels: {a: "{id}"}}]
shared IP with bootstrap above: {listener: {type: loadBalancer, insecure: true, sharedIP: 203.0.113.1, basePort: 9089}}
shared IP with its own bootstrap port: {listener: {type: loadBalancer, insecure: true, sharedIP: 203.0.113.1, basePort: 9092, bootstrap: {port: 9000}}}
shared IP without bootstrap: {listener: {type: loadBalancer, insecure: true, sharedIP: 203.0.113.1, basePort: 9092, bootstrap: {enabled: false}}}
ingress without bootstrap: {listener: {type: ingress, tls: true, insecure: true, advertisedHost: "{pod}.example.com", bootstrap: {enabled: false}}}
OAuth with a validator:
  listener:
    authentication:
      type: custom
      mechanism: OAUTHBEARER
      config: {oauthbearer.sasl.server.callback.handler.class: com.example.Validator, connections.max.reauth.ms: 3600000}

# Structure.
misspelt field: {spec: {listners: []}, refused: [spec.listners, unknown field]}
misspelt peer: {listener: {allowedPeers: [{podselector: {}, ipBlock: {cidr: 10.0.0.0/8}}]}, refused: [podselector, unknown field]}
text for a number: {spec: {brokers: {replicas: "3"}}, refused: [spec.brokers.replicas]}
fraction for a number: {spec: {brokers: {replicas: 2.5}}, refused: [spec.brokers.replicas]}
number for text: {spec: {metadataVersion: 4.3}, refused: [spec.metadataVersion]}
map for a list: {spec: {listeners: {name: a}}, refused: [spec.listeners]}
null in a list: {spec: {listeners: [null]}, refused: ["spec.listeners[0]"]}
boolean annotation: {listener: {type: clusterIP, annotations: {a: true}}, refused: [annotations]}
fractional resource: {spec: {brokers: {resources: {limits: {cpu: 0.5}}}}, refused: [spec.brokers.resources.limits]}
no brokers: {spec: {brokers: {replicas: 0}}, refused: [spec.brokers.replicas]}
too many brokers: {spec: {brokers: {replicas: 1001}}, refused: [spec.brokers.replicas, "1000"]}
too many controllers: {spec: {controllers: {replicas: 10}}, refused: [spec.controllers.replicas, "9"]}
no listeners: {spec: {listeners: []}, refused: [spec.listeners]}
no port: {spec: {listeners: [{name: a, type: internal}]}, refused: ["spec.listeners[0].port"]}
port too high: {listener: {port: 65536}, refused: ["spec.listeners[0].port", "65535"]}
Strimzi's spelling of a type: {listener: {type: loadbalancer}, refused: ["spec.listeners[0].type", loadBalancer]}
empty text: {spec: {brokers: {storage: {className: ""}}}, refused: [spec.brokers.storage.className]}
empty peers: {listener: {allowedPeers: []}, refused: [allowedPeers]}
user twice: {spec: {users: [{name: a}, {name: a}]}, refused: ["spec.users[1]"]}
broker twice: {listener: {brokers: [{id: 1}, {id: 1}]}, refused: ["brokers[1]"]}
family twice: {listener: {ipFamilies: [IPv4, IPv4]}, refused: ["ipFamilies[1]"]}

# Names and ports.
cluster name with a dot: {name: a.b, refused: [metadata.name, lower-case letters]}
cluster name with a digit first: {name: 1a, refused: [metadata.name, start with a letter]}
cluster name too long: {name: a23456789012345678901234567890123456789012, refused: [metadata.name, revision label, at most 41]}
Service name too long:
  name: a2345678901234567890123456789012345678901
  listener: {name: a23456789012}
  refused: [spec.listeners, -a23456789012-bootstrap would pass 63 characters, shorten]
upper-case listener: {listener: {name: myApps}, refused: ["spec.listeners[0].name", lower-case letters]}
listener ending in a dash: {listener: {name: a-}, refused: ["spec.listeners[0].name", do not end with]}
listener named broker: {listener: {name: broker}, refused: ["spec.listeners[0].name", choose another]}
listener named controller: {listener: {name: controller}, refused: [choose another]}
listener named replication: {listener: {name: replication}, refused: [choose another]}
sidecar's port: {listener: {port: 9089}, refused: ["spec.listeners[0].port", 9089 to 9091]}
replication port: {listener: {port: 9091}, refused: [9089 to 9091]}
clashing names:
  spec: {listeners: [{name: a, type: internal, port: 9092}, {name: a, type: internal, port: 9093}]}
  refused: [spec.listeners, two listeners are named a; give each its own name]
clashing ports:
  spec: {listeners: [{name: a, type: internal, port: 9092}, {name: b, type: internal, port: 9092}]}
  refused: [spec.listeners, two listeners use port 9092; give each its own port]
base port too high: {listener: {type: localhost, basePort: 65534}, refused: [would pass 65535 on listener a; lower its basePort]}
base port too high for the offset:
  spec: {existing: {statefulSet: k, nodeIdOffset: 60000}, listeners: [{name: a, type: localhost, port: 9092, basePort: 9000}]}
  refused: [would pass 65535]
localhost without base port: {listener: {type: localhost}, refused: ["spec.listeners[0].basePort", set basePort]}
tcpRoute without base port: {listener: {type: tcpRoute, insecure: true, gateway: {name: g}}, refused: [set basePort]}
shared IP without base port: {listener: {type: loadBalancer, insecure: true, sharedIP: 203.0.113.1}, refused: [set basePort]}
bootstrap on the first broker's port: {listener: {type: loadBalancer, insecure: true, sharedIP: 203.0.113.1, basePort: 9092}, refused: [also a broker's port]}
bootstrap on the last broker's port: {listener: {type: tcpRoute, insecure: true, gateway: {name: g}, basePort: 9200, bootstrap: {port: 9202}}, refused: [also a broker's port]}

# The cluster.
too few brokers to combine: {spec: {brokers: {replicas: 2}, controllers: {combined: true}}, refused: [spec.brokers.replicas, too few]}
size in GB: {spec: {brokers: {storage: {size: 10GB}}}, refused: [spec.brokers.storage.size, not a size]}
size in millibytes: {spec: {controllers: {storage: {size: 500m}}}, refused: [spec.controllers.storage.size, not a size]}
size of nothing: {spec: {brokers: {storage: {size: 0Gi}}}, refused: [not a size]}
lifetime too short: {spec: {certificates: {lifetime: 59s}}, refused: [spec.certificates.lifetime, at least 60s]}
lifetime in days: {spec: {certificates: {authorityLifetime: 90d}}, refused: [spec.certificates.authorityLifetime, not a duration]}
lifetime without a unit: {spec: {certificates: {lifetime: "3600"}}, refused: [not a duration]}
release for metadata version: {spec: {metadataVersion: 4.3.1}, refused: [not a metadata version]}
user like a distinguished name: {spec: {users: [{name: CN=herald}]}, refused: ["spec.users[0].name", use only letters]}
user with a comma: {spec: {users: [{name: "a,b"}]}, refused: [use only letters]}
user with a colon: {spec: {users: [{name: "User:a"}]}, refused: [use only letters]}
user with a line break: {spec: {users: [{name: "a\n"}]}, refused: [use only letters]}
restarts without access: {spec: {existing: {statefulSet: k, restartPods: true}}, refused: [spec.existing.restartPods, set existing.admin]}
setting that is a list: {spec: {config: {a.b: [1]}}, refused: ["spec.config[a.b]", not a Kafka setting]}
setting that is a map: {spec: {config: {log: {retention: 1}}}, refused: ["spec.config[log]", not a Kafka setting]}
setting with a line break in its key: {spec: {config: {"a\nlisteners": x}}, refused: [not a Kafka setting]}
setting with a space before its key: {spec: {config: {" listeners": x}}, refused: [not a Kafka setting]}

# Security.
open nodePort: {listener: {type: nodePort}, refused: ["spec.listeners[0]", reached from outside, "insecure: true"]}
open hostPort: {listener: {type: hostPort}, refused: [reached from outside]}
open tcpRoute: {listener: {type: tcpRoute, gateway: {name: g}, basePort: 9200}, refused: [reached from outside]}
TLS alone: {listener: {type: loadBalancer, tls: true}, refused: [reached from outside]}
authentication alone: {listener: {type: loadBalancer, authentication: {type: scram-sha-256}}, refused: [reached from outside]}
open external IP of a broker: {listener: {type: clusterIP, brokers: [{id: 0, externalIPs: [203.0.113.1]}]}, refused: [reached from outside]}
open external IP of the bootstrap: {listener: {type: clusterIP, bootstrap: {externalIPs: [203.0.113.1]}}, refused: [reached from outside]}
client certificates without TLS: {listener: {authentication: {type: tls}}, refused: [client certificates need TLS]}
certificate without TLS: {listener: {certificate: {secretName: s}}, refused: [a certificate needs TLS]}
certificate name with a comma: {listener: {tls: true, certificate: {extraNames: ["a,b"]}}, refused: [extraNames, not a DNS name]}
custom without mechanism: {listener: {authentication: {type: custom}}, refused: [authentication.mechanism, needs a SASL mechanism]}
mechanism without custom: {listener: {authentication: {type: scram-sha-512, mechanism: PLAIN}}, refused: [no other type takes one]}
lower-case mechanism: {listener: {authentication: {type: custom, mechanism: oauthbearer}}, refused: [in upper case]}
Secret for SCRAM: {listener: {authentication: {type: scram-sha-512, secretName: s}}, refused: [authentication.secretName, spec.users]}
settings for SCRAM: {listener: {authentication: {type: scram-sha-512, config: {a: b}}}, refused: [authentication.config, of type custom]}
custom setting that is a list: {listener: {authentication: {type: custom, mechanism: PLAIN, config: {a: []}}}, refused: ["config[a]", not a Kafka setting]}
custom key store: {listener: {authentication: {type: custom, mechanism: PLAIN, config: {ssl.keystore.location: x}}}, refused: ["config[ssl.keystore.location]", Herald owns]}
custom trust store: {listener: {authentication: {type: custom, mechanism: PLAIN, config: {ssl.truststore.type: x}}}, refused: [Herald owns]}
custom principal rules: {listener: {authentication: {type: custom, mechanism: PLAIN, config: {ssl.principal.mapping.rules: x}}}, refused: [Herald owns]}
custom principal builder: {listener: {authentication: {type: custom, mechanism: PLAIN, config: {principal.builder.class: x}}}, refused: [Herald owns]}
OAuth without a validator: {listener: {authentication: {type: custom, mechanism: OAUTHBEARER}}, refused: [unsigned tokens]}
OAuth with a blank validator:
  listener: {authentication: {type: custom, mechanism: OAUTHBEARER, config: {oauthbearer.sasl.server.callback.handler.class: " "}}}
  refused: [unsigned tokens]
OAuth with the unsecured validator:
  listener:
    authentication:
      type: custom
      mechanism: OAUTHBEARER
      config: {oauthbearer.sasl.server.callback.handler.class: org.apache.kafka.common.security.oauthbearer.internals.unsecured.OAuthBearerUnsecuredValidatorCallbackHandler}
  refused: [unsigned tokens]
OAuth with the client's validator:
  listener:
    authentication:
      type: custom
      mechanism: OAUTHBEARER
      config:
        oauthbearer.sasl.server.callback.handler.class: org.apache.kafka.common.security.oauthbearer.OAuthBearerValidatorCallbackHandler
        oauthbearer.sasl.oauthbearer.jwt.validator.class: org.apache.kafka.common.security.oauthbearer.ClientJwtValidator
  refused: [unsigned tokens]

# Routes and hosts.
route without TLS: {listener: {type: tlsRoute, insecure: true, gateway: {name: g}, advertisedHost: "b{id}.x", bootstrap: {host: x}}, refused: ["spec.listeners[0].tls", server name]}
route without Gateway: {listener: {type: tlsRoute, tls: true, insecure: true, advertisedHost: "b{id}.x", bootstrap: {host: x}}, refused: [set gateway.name]}
ingress without hosts: {listener: {type: ingress, tls: true, insecure: true}, refused: [advertisedHost, bootstrap.host]}
ingress with one host for all: {listener: {type: ingress, tls: true, insecure: true, advertisedHost: "{zone}.x", bootstrap: {host: x}}, refused: ["{id} or {pod}"]}
Strimzi's placeholder: {listener: {advertisedHost: "b{nodeId}.x"}, refused: ["spec.listeners[0].advertisedHost", only placeholders]}
host with a port: {listener: {advertisedHost: "x:9092"}, refused: [no scheme or port]}
host that adds a listener: {listener: {brokers: [{id: 0, advertisedHost: "x,B://y"}]}, refused: [not a host]}
wildcard host: {listener: {advertisedHost: 0.0.0.0}, refused: [not a host]}
broker's placeholder in the bootstrap: {listener: {bootstrap: {host: "b{id}.x"}}, refused: [bootstrap.host, "{cluster} and {namespace}"]}
unknown placeholder in an annotation: {listener: {type: clusterIP, annotations: {a: "{id}{nodeId}"}}, refused: [unknown placeholder]}
unknown placeholder in a broker's label: {listener: {type: clusterIP, brokers: [{id: 0, labels: {a: "{ID}"}}]}, refused: [unknown placeholder]}
broker's placeholder in a bootstrap annotation: {listener: {bootstrap: {annotations: {a: "{id}"}}}, refused: [unknown placeholder]}
name for a shared IP: {listener: {type: loadBalancer, insecure: true, sharedIP: x.example.com, basePort: 9200}, refused: [sharedIP, not an IP address]}
bad balancer IP: {listener: {type: loadBalancer, insecure: true, bootstrap: {loadBalancerIP: 1.2.3}}, refused: [not an IP address]}
bad external IP: {listener: {type: nodePort, insecure: true, brokers: [{id: 0, externalIPs: [1.2.3.256]}]}, refused: [not an IP address]}
address for a range: {listener: {type: loadBalancer, insecure: true, sourceRanges: [10.0.0.1]}, refused: [sourceRanges, not a network]}
prefix too long: {listener: {type: nodePort, insecure: true, nodeAddress: {cidr: 10.0.0.0/33}}, refused: [nodeAddress.cidr, not a network]}
two places for a node address: {listener: {type: nodePort, insecure: true, nodeAddress: {label: a, annotation: b}}, refused: [not both]}
