#include "tools/client/listener.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/json.h"
#include "cluster/kinds.h"
#include "kafka/wire.h"
#include "kube/client.h"

namespace herald::client {
namespace {

const Json* find_by(const Json& items, const char* field, const std::string& value) {
  for (const Json& item : items) {
    if (text_at(item, field) == value) return &item;
  }
  return nullptr;
}

const Json& chosen_spec(const Json& listeners, const ListenerChoice& choice) {
  if (choice.name.empty() && !listeners.empty()) {
    for (const std::string& type : choice.types) {
      if (const Json* found = find_by(listeners, "type", type)) return *found;
    }
    return listeners.front();
  }
  if (const Json* found = find_by(listeners, "name", choice.name)) return *found;
  std::vector<std::string> names;
  for (const Json& listener : listeners) names.push_back(text_at(listener, "name"));
  throw Error({"KafkaCluster " + choice.cluster, "it has no listener " + choice.name,
               fmt::format("choose one of {}", fmt::join(names, ", "))});
}

}  // namespace

Listener choose_listener(const Json& cluster, const ListenerChoice& choice) {
  const Json& spec = chosen_spec(at(cluster, "spec", "listeners"), choice);
  const std::string name = text_at(spec, "name");
  const std::string authentication = text_at(spec, "authentication", "type");
  Listener listener{.name = name,
                    .where = fmt::format("listener {} of {}", name, choice.cluster),
                    .type = text_at(spec, "type"),
                    .port = value_at<int>(spec, "port"),
                    .tls = value_at<bool>(spec, "tls"),
                    .sasl = !authentication.empty() && authentication != "tls",
                    .mechanism = text_at(spec, "authentication", "mechanism")};
  if (authentication.starts_with("scram-sha-")) listener.mechanism = "SCRAM-SHA-" + authentication.substr(10);

  const Json* status = find_by(at(cluster, "status", "listeners"), "name", name);
  if (!status) return listener;
  listener.bootstrap = kafka::parse_addresses(text_at(*status, "bootstrapServers"));
  listener.waiting_for = kafka::printable(text_at(*status, "message"));
  for (const Json& entry : at(*status, "brokers")) {
    Listener::Broker broker{value_at<int>(entry, "id"), text_at(entry, "pod")};
    const auto addresses =
        kafka::parse_addresses(text_at(entry, "advertised") + ',' + text_at(entry, "address"));
    if (!addresses.empty()) broker.address = addresses.front();
    listener.brokers.push_back(broker);
  }
  return listener;
}

Listener read_listener(const kube::Client& kubernetes, const ListenerChoice& choice) {
  const auto found = kubernetes.get(cluster::kafka_clusters, kubernetes.default_namespace(), choice.cluster);
  if (!found) {
    throw Error({"KafkaCluster " + choice.cluster,
                 "there is none in namespace " + kubernetes.default_namespace(),
                 "check the name, -n and --context"});
  }
  return choose_listener(*found, choice);
}

void complete_tls(kafka::Settings& settings, const Listener& listener, const kube::Client& kubernetes,
                  const std::string& cluster) {
  if (!listener.tls || (settings.tls && !settings.tls->authorities.empty())) return;
  if (!settings.tls) settings.tls.emplace();
  try {
    // Without one, the listener's certificate is from a public authority.
    if (const auto secret =
            kubernetes.get(kube::resources::secrets, kubernetes.default_namespace(), cluster + "-ca")) {
      settings.tls->authorities = kafka::from_base64(text_at(*secret, "data", "ca.crt")).value_or("");
    }
  } catch (const kube::ApiError& error) {
    throw Error(
        {"Secret " + cluster + "-ca", error.message(), "give its ca.crt as ssl.ca.location in --config"});
  }
}

}  // namespace herald::client
