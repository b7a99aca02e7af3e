#pragma once

#include "cluster/context.h"
#include "kafka/settings.h"

// Kafka in a StatefulSet that the user runs.
namespace herald::cluster {

// Throws Error if there is none that Herald can serve.
const StatefulSet& users_stateful_set(const World& world, const listeners::Spec& spec);

// As many as the StatefulSet wants, and those beyond that which are still stopping.
int users_broker_count(const World& world, const listeners::Spec& spec);

// Whether Herald has a way to ask Kafka.
inline bool can_ask_kafka(const listeners::Spec& spec) {
  return !spec.existing || spec.existing->admin_port != 0;
}

// Whether Herald replaces pods itself.
inline bool restarts_pods(const listeners::Spec& spec) {
  return !spec.existing || spec.existing->restart_pods;
}

// The way in that the user has given Herald.
struct AdminAccess {
  int port = 0;
  std::string properties;
  kafka::Settings settings;
};

// Nothing if the spec gives none. Throws Error if its Secret is missing or unsound.
std::optional<AdminAccess> read_admin_access(const Context& context);

}  // namespace herald::cluster
