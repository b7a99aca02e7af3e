#include "listeners/settings.h"

#include <fmt/core.h>

#include "base/strings.h"
#include "listeners/listener_type.h"
#include "listeners/names.h"

namespace herald::listeners {
namespace {

void append_item(std::string& list, const std::string& item) { list += (list.empty() ? "" : ",") + item; }

void bind_listener(Properties& settings, std::string_view name, const Endpoint& endpoint) {
  append_item(settings["listeners"], kafka_listener_name(name) + "://" + to_string(endpoint));
}

void map_protocol(Properties& settings, std::string_view name, const std::string& protocol) {
  append_item(settings["listener.security.protocol.map"], kafka_listener_name(name) + ":" + protocol);
}

// `store` ends in "ssl.keystore" or "ssl.truststore".
void use_pem_file(Properties& settings, const std::string& store, const std::string& file) {
  settings[store + ".type"] = "PEM";
  settings[store + ".location"] = fmt::format("{}/{}", files_directory, file);
}

void secure_internal_listener(Properties& settings, std::string_view name) {
  const std::string prefix = setting_prefix(name);
  map_protocol(settings, name, "SSL");
  use_pem_file(settings, prefix + "ssl.keystore", internal_keystore);
  use_pem_file(settings, prefix + "ssl.truststore", internal_truststore);
  settings[prefix + "ssl.client.auth"] = "required";
  settings[prefix + "ssl.principal.mapping.rules"] =
      fmt::format("RULE:^.+$/{}/", herald_principal.substr(herald_principal.find(':') + 1));
}

void authenticate_clients(Properties& settings, const Listener& listener) {
  const std::string prefix = setting_prefix(listener.name);
  const auto& authentication = listener.authentication;
  for (const auto& [key, value] : authentication.config) settings[prefix + key] = value;
  if (const std::string mechanism = sasl_mechanism(listener); !mechanism.empty()) {
    settings[prefix + "sasl.enabled.mechanisms"] = mechanism;
  }
  if (authentication.type.starts_with("scram-")) {
    settings[prefix + authentication.type + ".sasl.jaas.config"] =
        "org.apache.kafka.common.security.scram.ScramLoginModule required;";
  } else if (authentication.type == "tls") {
    use_pem_file(settings, prefix + "ssl.truststore", truststore_file(listener.name));
    settings[prefix + "ssl.client.auth"] = "required";
    // A subject that is only a common name is the user of that name, as in spec.users.
    settings[prefix + "ssl.principal.mapping.rules"] = "RULE:^CN=([a-zA-Z0-9][^,]*)$/$1/,DEFAULT";
  }
}

}  // namespace

std::string keystore_file(std::string_view listener) { return fmt::format("listener.{}.pem", listener); }
std::string truststore_file(std::string_view listener) {
  return fmt::format("listener.{}.clients.pem", listener);
}

bool is_broker(const Spec& spec, int node_id) { return spec.existing || node_id < first_controller_id; }

bool is_controller(const Spec& spec, int node_id) {
  if (spec.existing) return false;
  return spec.combined ? node_id < spec.controllers.replicas : node_id >= first_controller_id;
}

std::string sasl_mechanism(const Listener& listener) {
  const auto& authentication = listener.authentication;
  if (authentication.type == "custom") return authentication.mechanism;
  return authentication.type.starts_with("scram-") ? upper_case(authentication.type) : "";
}

std::string security_protocol(const Listener& listener) {
  return std::string(sasl_mechanism(listener).empty() ? "" : "SASL_") + (listener.tls ? "SSL" : "PLAINTEXT");
}

Properties internal_listener_settings(const Spec& spec, int node_id, const Facts& facts) {
  Properties settings{{"controller.listener.names", std::string(controller_listener)},
                      {"inter.broker.listener.name", std::string(replication_listener)}};
  secure_internal_listener(settings, controller_listener);
  secure_internal_listener(settings, replication_listener);
  const auto listen = [&](std::string_view name, int port) {
    bind_listener(settings, name, {"", port});
    advertise(settings, name, {pod_host(spec, node_id, facts.cluster_domain), port});
  };
  if (is_controller(spec, node_id)) listen(controller_listener, controller_port);
  if (is_broker(spec, node_id)) listen(replication_listener, replication_port);
  return settings;
}

void add_listener(Properties& settings, const Listener& listener) {
  const std::string prefix = setting_prefix(listener.name);
  bind_listener(settings, listener.name, {type_of(listener).loopback ? "127.0.0.1" : "", listener.port});
  map_protocol(settings, listener.name, security_protocol(listener));
  authenticate_clients(settings, listener);
  if (listener.tls) {
    use_pem_file(settings, prefix + "ssl.keystore", keystore_file(listener.name));
    // These cannot be switched on later, and without them Kafka refuses to reload a certificate with other
    // names.
    settings["ssl.allow.dn.changes"] = "true";
    settings["ssl.allow.san.changes"] = "true";
  }
  if (listener.max_connections != 0)
    settings[prefix + "max.connections"] = std::to_string(listener.max_connections);
  if (listener.max_connection_rate != 0) {
    settings[prefix + "max.connection.creation.rate"] = std::to_string(listener.max_connection_rate);
  }
}

void advertise(Properties& settings, std::string_view listener, const Endpoint& endpoint) {
  append_item(settings["advertised.listeners"], kafka_listener_name(listener) + "://" + to_string(endpoint));
}

}  // namespace herald::listeners
