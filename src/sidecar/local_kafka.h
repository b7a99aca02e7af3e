#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>

#include "kafka/connection.h"
#include "kafka/partitions.h"
#include "listeners/kafka_rules.h"

namespace herald::sidecar {

// One run of the Kafka in this pod. Calls throw where Kafka does not answer.
class LocalKafka {
 public:
  LocalKafka(std::filesystem::path directory, const std::string& started_properties);

  // Empty once it is a caught-up voter, if it is a controller, and in sync on its partitions, if it is a
  // broker.
  std::string why_unready();

  // Kafka reports success even when a reload fails, so only a handshake tells.
  void reload_certificates() const;
  // One that presents another certificate than its file holds.
  std::optional<std::string> stale_listener() const;

 private:
  kafka::Connection connect(const kafka::Address& address, const std::string& server_name = {}) const;
  kafka::Connection connect_to_self(std::string_view listener) const;
  kafka::Connection connect_as_admin() const;
  std::string why_not_voting() const;
  std::string why_out_of_sync();

  std::filesystem::path directory_;
  listeners::Properties settings_;
  listeners::NodeListeners node_;
  // It only shrinks, or a broker that keeps being given partitions would never be ready.
  std::optional<std::set<kafka::TopicPartition>> lagging_;
};

}  // namespace herald::sidecar
