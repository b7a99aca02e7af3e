#include "cluster/identity.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/hash.h"
#include "base/strings.h"
#include "listeners/names.h"
#include "listeners/node_settings.h"
#include "listeners/settings.h"

namespace herald::cluster {
namespace {

constexpr const char* record_key = "record.json";
constexpr const char* cluster_id_key = "cluster-id";

// Kafka's tools would take one that starts with a dash for an option.
std::string random_kafka_id() {
  while (true) {
    std::string id = base64url_encode(random_bytes(16));
    if (!id.starts_with('-')) return id;
  }
}

// One more than the highest ordinal that has a volume claim, in the StatefulSet of this node.
int claimed_nodes(const World& world, const listeners::Spec& spec, int first_id) {
  std::string prefix = claim_name(spec, first_id);
  prefix.pop_back();
  int count = 0;
  for (const auto& [key, object] : world.objects) {
    if (key.first != Kind::claim || !key.second.starts_with(prefix) || object->terminating) continue;
    if (const auto ordinal = whole_number(key.second.substr(prefix.size())))
      count = std::max(count, *ordinal + 1);
  }
  return count;
}

bool has_volumes(const World& world, const listeners::Spec& spec) {
  return claimed_nodes(world, spec, 0) + claimed_nodes(world, spec, listeners::first_controller_id) > 0;
}

Record new_record(const listeners::Spec& spec, std::string cluster_id) {
  return {.cluster_id = std::move(cluster_id),
          .salt = random_kafka_id(),
          .combined = spec.combined,
          .replication_factor = listeners::default_replication_factor(spec),
          .brokers = spec.brokers.replicas,
          .controllers = spec.controllers.replicas};
}

void choose_founders(const World& world, const listeners::Spec& spec, Record& record) {
  record.controllers = spec.controllers.replicas;
  Strings founders;
  for (const int id : node_ids(spec, record)) {
    if (!listeners::is_controller(spec, id)) continue;
    founders.push_back(fmt::format("{}@{}:{}:{}", id,
                                   listeners::pod_host(spec, id, world.installation.cluster_domain),
                                   listeners::controller_port, random_kafka_id()));
  }
  record.initial_controllers = fmt::format("{}", fmt::join(founders, ","));
  record.founding_claims.clear();
}

// For volumes whose record is lost, and whose cluster id the user has given back. They never found a quorum.
Record recover_record(const World& world, const listeners::Spec& spec) {
  const std::string name = identity_secret_name(spec);
  const std::string cluster_id(trimmed(lookup(world.secret_data(name), cluster_id_key)));
  if (cluster_id.empty()) {
    throw Error({"Secret/" + name, "it is missing, and there are volumes that may hold this cluster's data",
                 fmt::format("restore it, or create it with the label {}={} and the key {}, set to the "
                             "cluster.id in a volume's "
                             "meta.properties; to start empty, delete the volume claims",
                             label::cluster, spec.name, cluster_id_key)});
  }
  Record record = new_record(spec, cluster_id);
  // Any of them may hold replicas or a vote, so each comes up, and leaves in the usual way.
  record.brokers = std::max(record.brokers, claimed_nodes(world, spec, 0));
  record.controllers =
      std::max(record.controllers, claimed_nodes(world, spec, listeners::first_controller_id));
  return record;
}

Record find_or_make_record(const World& world, const listeners::Spec& spec) {
  const auto stored = stored_record(world);
  if (spec.existing) {
    Record record = stored.value_or(new_record(spec, ""));
    record.brokers = spec.brokers.replicas;
    return record;
  }
  const bool volumes = has_volumes(world, spec);
  if (stored && (volumes || stored->cluster_uid == world.cluster->uid)) return *stored;
  if (volumes) return recover_record(world, spec);
  // The id stays, in case retained volumes are bound to the new claims.
  Record record = new_record(spec, stored ? stored->cluster_id : random_kafka_id());
  choose_founders(world, spec, record);
  return record;
}

// The right to format as a voter is tied to the claims on which the founders first start, and ends with the
// first quorum.
void follow_formation(const World& world, const listeners::Spec& spec, Record& record) {
  if (record.initial_controllers.empty()) return;
  bool formed = world.view && world.view->quorum;
  bool any_claim_left = false;
  for (const int id : node_ids(spec, record)) {
    const Pod* pod = world.find<Pod>(Kind::pod, listeners::pod_name(spec, id));
    const Claim* claim = world.find<Claim>(Kind::claim, claim_name(spec, id));
    formed |= pod != nullptr && pod->ready;
    if (!listeners::is_controller(spec, id) || claim == nullptr) continue;
    if (pod != nullptr && pod->report) record.founding_claims.try_emplace(id, claim->uid);
    any_claim_left |= lookup(record.founding_claims, id) == claim->uid;
  }
  if (formed) record.initial_controllers.clear();
  if (formed || !any_claim_left) record.founding_claims.clear();
}

}  // namespace

StringMap identity_secret_data(const Record& record) {
  return {{cluster_id_key, record.cluster_id}, {record_key, write_record(record)}};
}

std::optional<Record> stored_record(const World& world) {
  const std::string name = identity_secret_name(world.cluster->spec);
  const std::string& text = lookup(world.secret_data(name), record_key);
  if (text.empty()) return std::nullopt;
  try {
    return read_record(text);
  } catch (const std::exception& error) {
    throw Error({"Secret/" + name, fmt::format("{} cannot be read: {}", record_key, error.what()),
                 "restore it, or run the version of Herald that wrote it"});
  }
}

Record open_record(const World& world, const listeners::Spec& spec) {
  const KafkaCluster& cluster = *world.cluster;
  Record record = find_or_make_record(world, spec);
  if (record.combined != spec.combined ||
      (spec.combined && record.controllers != spec.controllers.replicas)) {
    throw Error({"spec.controllers",
                 "the volumes of this name are from a cluster whose controllers were laid out otherwise",
                 fmt::format("create it with combined: {} and replicas: {}, or under another name; to start "
                             "empty, delete it and its volume claims",
                             record.combined, record.controllers)});
  }
  if (record.cluster_uid != cluster.uid) {
    record.cluster_uid = cluster.uid;
    record.created = world.now;
    record.turn = {};
  }
  if (!cluster.paused && cluster.problems.empty()) {
    record.accepted_spec = cluster.spec_json;
    if (!cluster.restart_request.empty()) record.restart_request = cluster.restart_request;
  }
  if (!spec.image.empty()) record.image = spec.image;
  if (record.image.empty()) record.image = world.installation.kafka_image;

  record.brokers = std::max(record.brokers, spec.brokers.replicas);
  record.controllers = std::max(record.controllers, spec.controllers.replicas);
  if (record.stopped_from < spec.brokers.replicas) record.stopped_from = 0;
  follow_formation(world, spec, record);
  // Before there has been a quorum there is nothing to drain, and the brokers may be too many to be
  // scheduled.
  if (!record.initial_controllers.empty() && record.joined.empty()) {
    record.brokers = spec.brokers.replicas;
    record.replication_factor = listeners::default_replication_factor(spec);
  }
  return record;
}

std::vector<int> node_ids(const listeners::Spec& spec, const Record& record) {
  return listeners::node_ids(spec, record.controllers, record.brokers);
}

std::string claim_name(const listeners::Spec& spec, int node_id) {
  return "data-" + listeners::pod_name(spec, node_id);
}

}  // namespace herald::cluster
