#include "listeners/node_settings.h"

#include <algorithm>

#include "base/strings.h"
#include "listeners/names.h"
#include "listeners/settings.h"

namespace herald::listeners {
namespace {

std::string default_min_in_sync(int replication_factor) {
  return std::to_string(std::max(1, replication_factor - 1));
}

}  // namespace

int default_replication_factor(const Spec& spec) { return std::min(3, spec.brokers.replicas); }

std::string min_in_sync(const Spec& spec, int replication_factor) {
  const auto configured = spec.config.find("min.insync.replicas");
  return configured == spec.config.end() ? default_min_in_sync(replication_factor) : configured->second;
}

Properties node_settings(const Spec& spec, int node_id, const Facts& facts, int replication_factor) {
  const std::string factor = std::to_string(replication_factor);
  const std::string minimum = default_min_in_sync(replication_factor);
  const char* broker_roles = is_controller(spec, node_id) ? "broker,controller" : "broker";
  Properties settings = internal_listener_settings(spec, node_id, facts);
  settings["node.id"] = std::to_string(node_id);
  settings["process.roles"] = is_broker(spec, node_id) ? broker_roles : "controller";
  // What is there stays, so the user's settings come after those that Herald owns and before its defaults.
  settings.insert(spec.config.begin(), spec.config.end());
  settings.insert({{"default.replication.factor", factor},
                   {"min.insync.replicas", minimum},
                   {"offsets.topic.replication.factor", factor},
                   {"transaction.state.log.replication.factor", factor},
                   {"transaction.state.log.min.isr", minimum},
                   {"share.coordinator.state.topic.replication.factor", factor},
                   {"share.coordinator.state.topic.min.isr", minimum}});
  return settings;
}

void add_pod_settings(Properties& settings, const Spec& spec, const Facts& facts, int controllers) {
  // Below the mount point, which may hold lost+found.
  settings["log.dirs"] = "/var/lib/kafka/data/log";
  settings["authorizer.class.name"] = "org.apache.kafka.metadata.authorizer.StandardAuthorizer";
  settings["super.users"] = herald_principal;
  settings["allow.everyone.if.no.acl.found"] = spec.deny_by_default ? "false" : "true";

  Strings servers;
  const auto add_server = [&servers](const std::string& host) {
    servers.push_back(to_string({host, controller_port}));
  };
  for (int n = 0; n < controllers; ++n) {
    add_server(pod_host(spec, (spec.combined ? 0 : first_controller_id) + n, facts.cluster_domain));
  }
  // The list is read only at the start, and this name leads also to the controllers that are added later.
  if (!spec.combined) add_server(quorum_host(spec, facts));
  settings["controller.quorum.bootstrap.servers"] = joined(servers, ",");
}

std::string quorum_host(const Spec& spec, const Facts& facts) {
  return service_host(spec, controller_set_name(spec), facts.cluster_domain);
}

}  // namespace herald::listeners
