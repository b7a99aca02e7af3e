#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "listeners/spec.h"

// The names of things that addresses are made from.
namespace herald::listeners {

inline constexpr std::string_view replication_listener = "REPLICATION";
inline constexpr std::string_view controller_listener = "CONTROLLER";

// The headless Service, which has the StatefulSet's name, is `<cluster>-broker` or `<cluster>-controller`.
std::string broker_set_name(const Spec& spec);
std::string controller_set_name(const Spec& spec);

int first_broker_id(const Spec& spec);
// Dedicated controllers first, then brokers.
std::vector<int> node_ids(const Spec& spec, int controllers, int brokers);
std::string pod_name(const Spec& spec, int node_id);

// Full DNS names. `subdomain` is the pods' headless Service, where that is not named after their StatefulSet.
std::string service_host(const Spec& spec, std::string_view service, std::string_view cluster_domain);
std::string pod_host(const Spec& spec, int node_id, std::string_view cluster_domain,
                     std::string_view subdomain = "");

// Of the Service, and of any route, that leads to one broker or to all.
std::string broker_entry_name(const Spec& spec, const Listener& listener, int broker_id);
std::string bootstrap_entry_name(const Spec& spec, const Listener& listener);

// "my-apps" is MY_APPS to Kafka, and its settings start with "listener.name.my_apps.".
std::string kafka_listener_name(std::string_view name);
std::string setting_prefix(std::string_view name);

}  // namespace herald::listeners
