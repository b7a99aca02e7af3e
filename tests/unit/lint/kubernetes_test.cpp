#include "tests/unit/lint/verdicts.h"

namespace herald::lint {
namespace {

const char* const stateful_set = R"(kind: StatefulSet
metadata: {name: events}
spec:
  replicas: 1
  template:
    metadata: {labels: {app: events}}
    spec:
      containers:
        - image: confluentinc/cp-kafka:7.5.0
          ports: [{name: outer, containerPort: 9094}]
          envFrom: [{configMapRef: {name: shared}}]
          env:
            - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: KAFKA_ADVERTISED_LISTENERS, value: "IN://$(POD).peers:9092,OUT://192.0.2.1:30094"}
---
kind: ConfigMap
metadata: {name: shared}
data:
  KAFKA_ZOOKEEPER_CONNECT: zookeeper:2181
  KAFKA_LISTENERS: IN://:9092,OUT://:9094
  KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: IN:PLAINTEXT,OUT:PLAINTEXT
  KAFKA_INTER_BROKER_LISTENER_NAME: IN
---
kind: List
items:
  - kind: Service
    metadata: {name: peers}
    spec: {clusterIP: None, selector: {app: events}}
  - kind: Service
    metadata: {name: front}
    spec:
      type: NodePort
      selector: {app: events}
      ports: [{port: 80, targetPort: outer, nodePort: 30094}]
)";

TEST(LintKubernetes, JudgesWorkloadsWithTheirServices) {
  const std::string outer = "192.0.2.1:30094";
  expect_verdicts(
      "-", stateful_set,
      {
          {"as it is", {}, ""},
          {"through the Service",
           {{outer, "front.default.svc.cluster.local:80"},
            {"NodePort", "ClusterIP"},
            {", nodePort: 30094", ""}},
           ""},
          {"for port-forward", {{outer, "localhost:9094"}}, ""},
          {"replicas with addresses of their own",
           {{"replicas: 1", "replicas: 3"}, {"192.0.2.1", "$(POD).example.com"}},
           ""},
          {"a ConfigMap that is not here",
           {{"Ref: {name: shared}", "Ref: {name: other}"}, {"$(POD)", "$(ANY)"}},
           ""},
          {"replicas with one address", {{"replicas: 1", "replicas: 3"}}, "duplicate-address:14"},
          {"shell syntax", {{"$(POD)", "${POD}"}}, "unexpanded-variable:14"},
          {"undefined variable", {{"$(POD)", "$(HOSTNAME)"}}, "unexpanded-variable:14"},
          {"fault in the ConfigMap", {{",OUT:PLAINTEXT", ""}}, "unmapped-listener:21"},
          {"node port on the inner listener",
           {{"targetPort: outer", "targetPort: 9092"}},
           "published-port:34"},
          {"another node port", {{"nodePort: 30094", "nodePort: 30095"}}, "published-port?"},
          {"a port that the Service lacks", {{outer, "front:9094"}}, "advertised-port:14"},
          {"a wrong port on the pod", {{"peers:9092", "peers:9093"}}, "advertised-port:14"},
          {"another pod is sent to loopback",
           {{outer, "localhost:9094"},
            {"", "---\nkind: Pod\nspec: {containers: [{env: [{name: BROKERS, value: 'front:80'}]}]}\n"}},
           "loopback-advertised:14"},
          {"service link", {{"name: front", "name: kafka"}}, "service-link:30"},
          {"links turned off",
           {{"name: front", "name: kafka"},
            {"      containers:", "      enableServiceLinks: false\n      containers:"}},
           ""},
          {"link unset by a script",
           {{"name: front", "name: kafka"},
            {"          env:",
             "          command: [sh, -c, unset KAFKA_PORT; /etc/confluent/docker/run]\n          env:"}},
           ""},
          {"a headless Service has no link", {{"name: peers", "name: kafka"}}, ""},
          {"nor one in another namespace", {{"name: front", "name: kafka, namespace: other"}}, ""},
      });
}

TEST(LintKubernetes, ReadsPropertiesInConfigMaps) {
  const char* const config_map = R"(kind: ConfigMap
metadata: {name: settings}
data:
  server.properties: |
    broker.id=1
    zookeeper.connect=zookeeper:2181
    listeners=PLAINTEXT://0.0.0.0:9092
)";
  const std::string pod =
      "---\nkind: Pod\nspec:\n  volumes: [{name: v, configMap: {name: settings}}]\n  containers:\n"
      "  - {image: 'apache/kafka:3.8.0', volumeMounts: [{name: v, mountPath: /mnt/shared/config}]";
  expect_verdicts(
      "k.yaml", config_map,
      {
          {"alone", {}, "advertised-wildcard:7"},
          {"mounted", {{"", pod + "}"}}, "advertised-wildcard:7"},
          {"finished by a variable",
           {{"", pod + ", env: [{name: KAFKA_ADVERTISED_LISTENERS, value: 'PLAINTEXT://a:9092'}]}"}},
           ""},
          {"finished by a script", {{"", pod + ", command: [/start.sh]}"}}, ""},
          {"a template", {{"0.0.0.0", "${POD_IP}"}}, "unexpanded-variable?"},
      });
}

TEST(LintKubernetes, KafkaClustersGetTheSchemasChecks) {
  const char* const cluster = R"(apiVersion: kafka.herald.dev/v1
kind: KafkaCluster
metadata: {name: events}
spec:
  listeners:
    - name: apps
      type: internal
      port: 9092
)";
  expect_verdicts("c.yaml", cluster,
                  {{"as it is", {}, ""},
                   {"a bad value", {{"9092", "99999"}}, "kafka-cluster:8"},
                   {"a key with dots",
                    {{"", "  config:\n    a: b\n    advertised.listeners: x\n"}},
                    "kafka-cluster:11"}});
}

}  // namespace
}  // namespace herald::lint
