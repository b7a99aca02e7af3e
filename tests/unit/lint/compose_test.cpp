#include "tests/unit/lint/verdicts.h"

namespace herald::lint {
namespace {

const char* const kraft_pair = R"(x-common: &common
  KAFKA_PROCESS_ROLES: broker,controller
  KAFKA_CONTROLLER_QUORUM_VOTERS: 1@one:9093,2@two:9093
  KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
  KAFKA_LISTENERS: IN://:9092,OUT://:9094,CONTROLLER://:9093
  KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: IN:PLAINTEXT,OUT:PLAINTEXT,CONTROLLER:PLAINTEXT
  KAFKA_INTER_BROKER_LISTENER_NAME: IN
services:
  one:
    image: apache/kafka:4.1.0
    ports: ["19094:9094"]
    environment:
      <<: *common
      KAFKA_NODE_ID: 1
      KAFKA_ADVERTISED_LISTENERS: IN://one:9092,OUT://localhost:19094
  two:
    image: apache/kafka:4.1.0
    ports: [{published: "29094", target: 9094}]
    environment:
      <<: *common
      KAFKA_NODE_ID: 2
      KAFKA_ADVERTISED_LISTENERS: IN://two:9092,OUT://localhost:29094
  app:
    image: example/app
    environment: [BOOTSTRAP=one:9092]
)";

TEST(LintCompose, AcceptsLegalLayouts) {
  expect_verdicts(
      "compose.yaml", kraft_pair,
      {
          {"as it is", {}, ""},
          {"host address and protocol", {{"19094:9094", "[::1]:19094:9094/tcp"}}, ""},
          {"port range", {{"19094:9094", "19093-19095:9093-9095"}}, ""},
          {"defaults of variables",
           {{"localhost", "${HOST:-${OTHER:-localhost}}"}, {"19094", "${PORT-19094}"}},
           ""},
          {"unset variables",
           {{"localhost:19094", "${HOST}:${PORT}"}, {"19094:", "${PORT}:"}},
           "unset-variable?"},
          {"alias",
           {{"IN://one", "IN://first"}, {"  one:\n", "  one:\n    networks: {n: {aliases: [first]}}\n"}},
           ""},
          {"a proxy publishes the port",
           {{"[\"19094:9094\"]", "[]"}, {"", "    ports: [19094:19094]\n"}},
           ""},
          {"client on the host's network",
           {{"=one:9092", "=one:9094"}, {"", "    network_mode: host\n"}},
           ""},
          {"client in the broker's network",
           {{"=one:9092", "=one:9094"}, {"", "    network_mode: service:one\n"}},
           ""},
          {"waiting for a port", {{"BOOTSTRAP=one:9092", "WAIT_HOSTS=one:9094"}}, ""},
          {"the image as a tool",
           {{"",
             "  init:\n    image: apache/kafka\n    environment: *common\n"
             "    command: kafka-topics.sh --bootstrap-server one:9092 --list\n"}},
           ""},
          {"a script sets the address",
           {{"IN://one:9092", "IN://0.0.0.0:9092"},
            {"  one:\n",
             "  one:\n    command: export KAFKA_ADVERTISED_LISTENERS=$$(x); /etc/kafka/docker/run\n"}},
           ""},
          {"a mounted file holds the rest",
           {{"      KAFKA_NODE_ID: 1\n", "    # id\n"},
            {"  one:\n", "  one:\n    volumes: [./c:/mnt/shared/config:ro]\n"}},
           ""},
          {"a config provider",
           {{"localhost:19094", "$${env:H}:19094\n      KAFKA_CONFIG_PROVIDERS: env"}},
           ""},
          {"folded value", {{"IN://one:9092,", ">\n        IN://one:9092,\n        "}}, ""},
          {"extra comma before 4.2", {{"localhost:19094", "localhost:19094,"}}, ""},
      });
}

TEST(LintCompose, FindsEachFault) {
  expect_verdicts(
      "compose.yaml", kraft_pair,
      {
          {"port lands on the inner listener", {{"19094:9094", "19094:9092"}}, "published-port:11"},
          {"port lands on nothing", {{"19094:9094", "19094:19094"}}, "published-port:11"},
          {"another port is published", {{"19094:9094", "9094:9094"}}, "published-port:11"},
          {"only the inner listener is published", {{"19094:9094", "9092:9092"}}, "published-port:11"},
          {"nothing is published", {{"[\"19094:9094\"]", "[]"}}, "published-port?"},
          {"something else may forward", {{"localhost:19094", "kafka.example.com:443"}}, "published-port?"},
          {"one address twice", {{"29094", "19094"}}, "duplicate-address:22"},
          {"one id twice", {{"ID: 2", "ID: 1"}}, "quorum-address:3 duplicate-node-id:21"},
          {"client on the outer listener", {{"=one:9092", "=one:9094"}}, "loopback-advertised:15"},
          {"client through the host",
           {{"=one:9092", "=host.docker.internal:19094"}},
           "loopback-advertised:15"},
          {"client on no listener", {{"=one:9092", "=one:19094"}}, "client-port?"},
          {"replication over loopback",
           {{"NAME: IN", "NAME: OUT"}},
           "advertised-port? loopback-advertised:15 advertised-port? loopback-advertised:22"},
          {"wrong inner port", {{"IN://two:9092", "IN://two:9095"}}, "advertised-port:22"},
          {"another broker's name", {{"IN://two:9092", "IN://one:9095"}}, "advertised-host:22"},
          {"no such service", {{"IN://two", "IN://too"}}, "advertised-host?"},
          {"listener missing", {{",OUT://localhost:29094", ""}}, "listener-sets:22"},
          {"bound to loopback", {{"OUT://:9094", "OUT://localhost:9094"}}, "loopback-bound:5"},
          {"voter on a broker port", {{"2@two:9093", "2@two:9092"}}, "quorum-address:3"},
          {"escaped variable", {{"IN://one", "IN://$$HOSTNAME"}}, "unexpanded-variable:15"},
          {"misspelled",
           {{"ADVERTISED_LISTENERS: IN://one", "ADVERTISED_LISTENER: IN://one"}},
           "misspelled-key:15"},
          {"Bitnami's prefix",
           {{"KAFKA_INTER", "KAFKA_CFG_INTER"}},
           "inter-broker-listener:5 misspelled-key:7"},
          {"literal block", {{"IN://one:9092,", "|\n        IN://one:9092,\n        "}}, "image-refuses:15"},
          {"extra comma from 4.2",
           {{"localhost:19094", "localhost:19094,"}, {"4.1.0", "4.2.0"}},
           "empty-entry:15"},
          {"controller on the wildcard in 3.9.0",
           {{"CONTROLLER://", "CONTROLLER://0.0.0.0"}, {"apache/kafka:4.1.0", "confluentinc/cp-kafka:7.9.0"}},
           "advertised-wildcard:5"},
          {"and in the next release", {{"CONTROLLER://", "CONTROLLER://0.0.0.0"}, {"4.1.0", "3.9.1"}}, ""},
      });
}

const char* const zookeeper_single = R"(services:
  kafka:
    image: confluentinc/cp-kafka:6.2.1
    ports: [9092:9092]
    environment:
      - KAFKA_ZOOKEEPER_CONNECT=zookeeper:2181
      - KAFKA_LISTENER_SECURITY_PROTOCOL_MAP=PLAINTEXT:PLAINTEXT,HOST:PLAINTEXT
      - KAFKA_ADVERTISED_LISTENERS=PLAINTEXT://kafka:29092,HOST://localhost:9092
)";

TEST(LintCompose, FollowsEachImage) {
  const std::string image = "confluentinc/cp-kafka:6.2.1";
  const std::string advertised = "ADVERTISED_LISTENERS=PLAINTEXT://kafka:29092,HOST://localhost:9092";
  const std::string bound = "      - KAFKA_LISTENERS=PLAINTEXT://:29092,HOST://:9092\n";
  const std::string wurstmeister = "wurstmeister/kafka:2.13-2.8.1";
  expect_verdicts(
      "compose.yaml", zookeeper_single,
      {
          {"Confluent binds what is advertised", {}, ""},
          {"KRaft settings left over", {{"", "      - KAFKA_CONTROLLER_QUORUM_VOTERS=1@kafka:9093\n"}}, ""},
          {"the image as a shell",
           {{"", "  shell: {image: 'confluentinc/cp-kafka:6.2.1', command: bash}\n"}},
           ""},
          {"a slip in a key that is not needed",
           {{"", "      - KAFKA_SSL_ENABLED_MECHANISMS=PLAIN\n"}},
           "misspelled-key?"},
          {"the first file format", {{"services:\n", ""}}, ""},
          {"so one port twice is refused", {{"29092", "9092"}, {"6.2.1", "7.4.0"}}, "duplicate-port:8"},
          {"Confluent 8 has no ZooKeeper", {{"6.2.1", "8.0.0"}}, "process-roles:8"},
          {"nor has latest, today", {{":6.2.1", ""}}, "image-version?"},
          {"Confluent refuses a port", {{"", "      - KAFKA_PORT=9092\n"}}, "image-refuses:9"},
          {"and needs key stores for SSL", {{"HOST", "SSL"}}, "image-refuses:8"},
          {"quotes in a list stay",
           {{"=PLAINTEXT://", "=\"PLAINTEXT://"}, {"localhost:9092", "localhost:9092\""}},
           "quoted-value:8"},
          {"a map entry in a list", {{"CONNECT=", "CONNECT: "}}, "compose-syntax:6"},
          {"inner name only",
           {{advertised, "ADVERTISED_LISTENERS=PLAINTEXT://kafka:9092"}},
           "internal-only?"},
          {"loopback only",
           {{advertised, "ADVERTISED_LISTENERS=PLAINTEXT://localhost:9092"}},
           "loopback-only?"},
          {"the controller cannot reach its broker",
           {{"[9092", "[19092"},
            {advertised, "ADVERTISED_LISTENERS=PLAINTEXT://localhost:19092"},
            {"", "      - KAFKA_LISTENERS=PLAINTEXT://:9092\n"}},
           "advertised-port:8"},
          {"replicas", {{"", "    deploy: {replicas: 2}\n"}}, "duplicate-address:8 duplicate-address:8"},
          {"Bitnami", {{image, "docker.io/bitnami/kafka:3.3"}, {"", bound}, {"KAFKA_", "KAFKA_CFG_"}}, ""},
          {"Bitnami's older names", {{image, "bitnami/kafka:2"}, {"", bound}}, ""},
          {"Bitnami's KRaft defaults",
           {{image, "bitnami/kafka:3.4"}, {"ZOOKEEPER_CONNECT=zookeeper:2181", "X=y"}, {"", bound}},
           ""},
          {"wurstmeister", {{image, wurstmeister}, {"", bound}}, ""},
          {"wurstmeister derives nothing", {{image, wurstmeister}}, "image-refuses:8"},
          {"a host name alone", {{image, wurstmeister}, {advertised, "ADVERTISED_HOST_NAME=192.0.2.1"}}, ""},
          {"a command's output",
           {{image, wurstmeister},
            {"localhost", "_{HOSTNAME_COMMAND}"},
            {"", bound + "      - HOSTNAME_COMMAND=hostname\n"}},
           ""},
          {"with no command",
           {{image, wurstmeister}, {"localhost", "_{HOSTNAME_COMMAND}"}, {"", bound}},
           "unexpanded-variable:8"},
          {"an unknown image may add anything", {{image, "example/broker"}}, ""},
          {"but not this", {{image, "example/broker"}, {"localhost", "0.0.0.0"}}, "advertised-wildcard:8"},
      });
  EXPECT_EQ(
      verdict(lint({{"-", "services:\n  k: {image: apache/kafka}\n  a: {environment: {BROKERS: 'k:9092'}}"}},
                   {})),
      "loopback-advertised:2");
}

TEST(LintCompose, ReadsFilesBesideItAndLetsTheShellWin) {
  Options options;
  options.read = [](const std::string& path) -> std::optional<std::string> {
    if (path == "app/.env")
      return "\xEF\xBB\xBF# ports\r\nexport BASE='90'\r\nPORT=${BASE}92 # host\r\nTAG=\"8.0.0\"\r\n";
    if (path == "app/k.env") return "A=\"two\nlines\"\nKAFKA_INTER_BROKER_LISTENER_NAME=NONE";
    return std::nullopt;
  };
  options.variable = [](const std::string& name) {
    return name == "TAG" ? std::optional<std::string>("7.0.1") : std::nullopt;
  };
  expect_verdicts(
      "app/compose.yaml", zookeeper_single,
      {
          {".env", {{"localhost:9092", "localhost:$PORT"}, {"6.2.1", "$TAG"}}, ""},
          {"env_file", {{"", "    env_file: ./k.env\n"}}, "unmapped-listener:7 inter-broker-listener:3"},
          {"environment wins",
           {{"", "      - KAFKA_INTER_BROKER_LISTENER_NAME=PLAINTEXT\n    env_file: [{path: k.env}]\n"}},
           ""},
          {"missing file",
           {{"ZOOKEEPER_CONNECT", "X"}, {"", "    env_file: [absent.env]\n"}},
           "missing-file?"},
      },
      options);
}

TEST(LintCompose, RefusesRunawayVariables) {
  std::string doubling = "A=12345678\n";
  std::string nested;
  for (int i = 0; i < 40; ++i) {
    doubling += "A=$A$A\n";
    nested = "${A:-" + nested + "}";
  }
  EXPECT_THAT(verdict(lint({{"a.env", doubling}}, {})), testing::HasSubstr("expand past the limit"));
  EXPECT_THAT(verdict(lint({{"a.env", "B=" + nested}}, {})), testing::HasSubstr("nested deeper"));
}

}  // namespace
}  // namespace herald::lint
