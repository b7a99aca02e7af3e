#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

// A KafkaCluster as values. crds/ describes each field and holds the defaults. Members are the CRD's fields
// in snake_case. A port of 0 and an empty string mean "not set". Members that end in _json are passed to
// Kubernetes unread.
namespace herald::listeners {

using StringMap = std::map<std::string, std::string>;
using Strings = std::vector<std::string>;

inline constexpr int first_controller_id = 9000;
inline constexpr int controller_port = 9090;
inline constexpr int replication_port = 9091;
inline constexpr int sidecar_port = 9089;

struct Authentication {
  std::string type;       // scram-sha-512, scram-sha-256, tls or custom; empty for none
  std::string mechanism;  // custom: the SASL mechanism
  StringMap config;       // custom: settings, without their listener.name.<name>. prefix
  std::string
      secret_name;  // custom: a Secret whose keys are further settings. tls: one whose ca.crt signs clients
  bool operator==(const Authentication&) const = default;
};

struct Certificate {
  std::string secret_name;  // the user's own certificate, in place of Herald's
  Strings extra_names;
  bool operator==(const Certificate&) const = default;
};

struct NodeAddressChoice {
  Strings types;  // in order of preference
  std::string ip_family;
  std::string cidr;
  std::string label;
  std::string annotation;
  bool operator==(const NodeAddressChoice&) const = default;
};

struct GatewayReference {
  std::string name;
  std::string namespace_name;  // field "namespace"; the cluster's own if empty
  std::string section_name;
  bool operator==(const GatewayReference&) const = default;
};

// What differs between the Services or routes of one listener. Its fields stand directly in `bootstrap` and
// in each item of `brokers`.
struct EntryOptions {
  std::string host;  // "host" in bootstrap, "advertisedHost" in brokers
  int port = 0;      // "port" in bootstrap, "advertisedPort" in brokers
  int node_port = 0;
  std::string load_balancer_ip;  // loadBalancerIP
  Strings external_ips;          // externalIPs
  StringMap annotations;
  StringMap labels;
  bool operator==(const EntryOptions&) const = default;
};

struct Listener {
  std::string name;
  std::string type;
  int port = 0;
  bool tls = false;
  bool insecure = false;
  Authentication authentication;
  Certificate certificate;

  std::string advertised_host;  // a template
  int advertised_port = 0;
  int base_port = 0;  // nodePort: the fixed node port of broker 0

  StringMap annotations;  // templates, for each broker's objects
  StringMap labels;
  std::string class_name;  // of load balancer or ingress
  Strings source_ranges;
  std::string traffic_policy;
  Strings ip_families;
  std::string ip_family_policy;
  std::optional<bool> allocate_node_ports;
  std::string shared_ip;  // sharedIP: one load balancer address for all; needs basePort
  NodeAddressChoice node_address;
  GatewayReference gateway;

  int max_connections = 0;
  int max_connection_rate = 0;
  int settle_seconds = 0;
  std::string allowed_peers_json;  // a list of NetworkPolicyPeer

  bool bootstrap_enabled = true;  // bootstrap.enabled
  EntryOptions bootstrap;
  std::map<int, EntryOptions> brokers;  // a list keyed by "id"
  bool operator==(const Listener&) const = default;
};

struct Storage {
  std::string size;
  std::string class_name;
  bool operator==(const Storage&) const = default;
};

struct Pool {
  int replicas = 0;
  Storage storage;
  std::string resources_json;
  std::string jvm_options;
  std::string pod_template_json;  // merged over Herald's pod template; lists of named items merge by name
  bool operator==(const Pool&) const = default;
};

struct User {
  std::string name;
  std::string secret_name;  // passwordSecret.name; without it the user has no SCRAM password
  std::string secret_key;   // passwordSecret.key
  bool admin = false;
  bool operator==(const User&) const = default;
};

// Kafka that the user runs, in place of `brokers` and `controllers`.
struct Existing {
  std::string stateful_set;
  int node_id_offset = 0;
  bool restart_pods = false;
  int admin_port = 0;             // admin.port: a listener of the user's, on which Herald may ask Kafka
  std::string admin_secret_name;  // admin.secretName: its client.properties say how to connect
  bool operator==(const Existing&) const = default;
};

struct Spec {
  std::string name;            // metadata.name
  std::string namespace_name;  // metadata.namespace

  std::string image;
  std::string metadata_version;
  std::string deletion_policy;  // Retain or Delete
  Pool controllers;
  bool combined = false;  // controllers.combined
  Pool brokers;
  std::int64_t drain_bytes_per_second = 0;  // brokers.drainBytesPerSecond
  std::optional<Existing> existing;

  StringMap config;  // numbers and booleans as Kafka spells them
  bool deny_by_default = false;
  bool network_policy = true;
  std::int64_t certificate_seconds = 0;  // certificates.lifetime, a duration such as 2160h or 90s
  std::int64_t authority_seconds = 0;    // certificates.authorityLifetime
  std::vector<User> users;
  std::vector<Listener> listeners;
  bool operator==(const Spec&) const = default;
};

}  // namespace herald::listeners
