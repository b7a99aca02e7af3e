#include "sidecar/local_kafka.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "base/files.h"
#include "cluster/credentials/keyring.h"
#include "cluster/steps/safety.h"
#include "kafka/client_config.h"
#include "kafka/configs.h"
#include "kafka/guard_acl.h"
#include "listeners/names.h"
#include "listeners/settings.h"
#include "sidecar/render.h"

namespace herald::sidecar {
namespace {

constexpr std::chrono::seconds kafka_timeout{5};

kafka::Address loopback(int port) { return {"127.0.0.1", static_cast<std::uint16_t>(port)}; }

bool is_client_store(const std::string& key, const std::string& value) {
  return key.ends_with("store.location") &&
         value.starts_with(std::string(listeners::files_directory) + "/listener.");
}

}  // namespace

LocalKafka::LocalKafka(std::filesystem::path directory, const std::string& started_properties)
    : directory_(std::move(directory)),
      settings_(listeners::parse_properties(started_properties)),
      node_(listeners::node_listeners(settings_)) {}

kafka::Connection LocalKafka::connect(const kafka::Address& address, const std::string& server_name) const {
  const auto pair = cluster::split_pem(read_file(directory_ / listeners::internal_keystore));
  return {address,
          {.tls = kafka::Tls{read_file(directory_ / listeners::internal_truststore), pair.certificate,
                             pair.key, server_name},
           .timeout = kafka_timeout}};
}

kafka::Connection LocalKafka::connect_to_self(std::string_view listener) const {
  const auto advertised = listeners::parse_listener_list(settings_.at("advertised.listeners")).value();
  const auto own = std::ranges::find(advertised, listener, &listeners::ListenerAddress::name);
  return connect(loopback(own->port), own->host);
}

kafka::Connection LocalKafka::connect_as_admin() const {
  const auto path = directory_ / listeners::admin_key;
  if (!std::filesystem::exists(path)) return connect_to_self(listeners::replication_listener);
  auto [addresses, settings] = kafka::parse_client_config(read_file(path), listeners::admin_key);
  if (settings.tls) settings.tls->server_name = addresses.at(0).host;
  settings.timeout = kafka_timeout;
  return {loopback(addresses.at(0).port), settings};
}

std::string LocalKafka::why_not_voting() const {
  // Only the active controller answers, and it may have been added since this start.
  const auto latest = listeners::parse_properties(read_file(directory_ / properties_file));
  // Until this controller listens, the others are spared the handshakes.
  connect_to_self(listeners::controller_listener);
  for (const auto& address : kafka::parse_addresses(latest.at("controller.quorum.bootstrap.servers"))) {
    try {
      auto controller = connect(address);
      const auto quorum = kafka::describe_quorum(controller);
      const auto self = std::ranges::find(quorum.voters, node_.id.value(), &kafka::QuorumReplica::id);
      if (self == quorum.voters.end() || !cluster::is_caught_up(quorum, *self))
        return "it is not a caught-up voter yet";
      kafka::create_acls(controller, {kafka::guard_acl()});
      return "";
    } catch (const kafka::Failure& failure) {
      spdlog::debug("{}", failure.what());
    }
  }
  return "the quorum has no leader yet";
}

std::string LocalKafka::why_out_of_sync() {
  auto connection = connect_to_self(listeners::replication_listener);
  const auto metadata = kafka::metadata(connection, kafka::all_topics);
  const int id = node_.id.value();
  if (std::ranges::count(metadata.brokers, id, &kafka::Node::id) == 0) return "it is fenced";
  std::set<kafka::TopicPartition> lagging;
  for (const auto& topic : metadata.topics) {
    for (const auto& partition : topic.partitions) {
      // Without a leader there is nobody to catch up with.
      const bool behind = partition.leader != -1 && std::ranges::count(partition.replicas, id) != 0 &&
                          std::ranges::count(partition.in_sync, id) == 0;
      if (behind && (!lagging_ || lagging_->contains({topic.name, partition.index})))
        lagging.insert({topic.name, partition.index});
    }
  }
  lagging_ = std::move(lagging);
  if (!lagging_->empty()) return "it is catching up on its partitions";
  // No client is sent here before the cluster is closed to it, whether or not the operator is up.
  kafka::create_acls(connection, {kafka::guard_acl()});
  return "";
}

std::string LocalKafka::why_unready() {
  const std::string reason = node_.broker ? why_out_of_sync() : "";
  return reason.empty() && node_.controller ? why_not_voting() : reason;
}

void LocalKafka::reload_certificates() const {
  std::vector<kafka::ConfigEdit> edits;
  for (const auto& [key, value] : settings_) {
    if (is_client_store(key, value)) edits.push_back({key, value});
  }
  if (edits.empty()) return;
  auto connection = connect_as_admin();
  kafka::alter_configs(connection, {{kafka::Resource::broker(node_.id.value()), edits}});
}

std::optional<std::string> LocalKafka::stale_listener() const {
  for (const auto& listener : node_.bound) {
    const auto store = settings_.find(listeners::setting_prefix(listener.name) + "ssl.keystore.location");
    if (store == settings_.end() || !is_client_store(store->first, store->second)) continue;
    const auto wanted =
        cluster::split_pem(read_file(directory_ / std::filesystem::path(store->second).filename()));
    const std::string presented =
        kafka::probe_certificate(loopback(listener.port), "localhost", kafka_timeout);
    if (pki::inspect(presented).fingerprint != pki::inspect(wanted.certificate).fingerprint)
      return listener.name;
  }
  return std::nullopt;
}

}  // namespace herald::sidecar
