#include "cluster/plans.h"

#include <fmt/format.h>

#include <algorithm>

#include "cluster/identity.h"
#include "listeners/listener_type.h"
#include "listeners/names.h"
#include "listeners/node_settings.h"
#include "listeners/settings.h"

namespace herald::cluster {
namespace {

using listeners::Plan;

void add_node_settings(const Context& context, Plan& plan) {
  plan.settings =
      listeners::node_settings(context.spec, plan.node_id, context.facts, context.record.replication_factor);
  listeners::add_pod_settings(plan.settings, context.spec, context.facts, context.record.controllers);
  // A running node learns of these from the quorum.
  for (const char* key : {"controller.quorum.bootstrap.servers", "min.insync.replicas"}) {
    plan.start_settings.insert(plan.settings.extract(key));
  }
}

void add_formation(const Context& context, Plan& plan) {
  const Record& record = context.record;
  const int id = plan.node_id;
  if (!record.initial_controllers.starts_with(fmt::format("{}@", id)) &&
      record.initial_controllers.find(fmt::format(",{}@", id)) == std::string::npos)
    return;
  const Claim* claim = context.world.find<Claim>(Kind::claim, claim_name(context.spec, id));
  // A founder that has lost its disk may have voted already, so it comes back as a new voter.
  if (claim != nullptr && record.founding_claims.contains(id) && record.founding_claims.at(id) != claim->uid)
    return;
  plan.initial_controllers = record.initial_controllers;
  if (const Pod* pod = context.pod(id); pod != nullptr && claim != nullptr) plan.founding_pod_uid = pod->uid;
}

std::string recipe_of(const listeners::Entry& entry) {
  const auto& listener = entry.listener;
  const auto& node = listener.node_address;
  return listeners::digest(fmt::format(
      "{} {} {} {} {} {} {} {} {} {} {}", listener.type, listener.advertised_host, listener.advertised_port,
      entry.options().host, entry.options().port, fmt::join(node.types, ","), node.ip_family, node.cidr,
      node.label, node.annotation, entry.outside_port()));
}

bool is_anyones_address(const listeners::Addresses& addresses, const listeners::Endpoint& endpoint) {
  return std::ranges::any_of(addresses, [&](const auto& listener) {
    return std::ranges::any_of(listener.second.brokers,
                               [&](const auto& broker) { return broker.second.endpoint == endpoint; });
  });
}

// The derived address, or through a gap in the facts the last one, unless that cannot be right any more.
listeners::Advertised address_for(const Context& context, const listeners::Listener& listener,
                                  const Plan& plan, const Plan* stored) {
  const auto& derived = context.addresses.at(listener.name).brokers.at(plan.node_id);
  if (!derived.endpoint && stored != nullptr) {
    const auto& last = lookup(stored->addresses, listener.name);
    const bool left_its_node = last.node_bound && stored->node != plan.node;
    if (!last.endpoint.host.empty() && !left_its_node &&
        !is_anyones_address(context.addresses, last.endpoint))
      return last;
  }
  return {derived.endpoint.value_or(listeners::Endpoint{}),
          recipe_of({context.spec, listener, context.facts, plan.node_id}), derived.node_bound};
}

// Kafka fetches keys only from the URLs that this property lists.
std::string allowed_key_urls(const Plan& plan) {
  std::set<std::string> urls;
  for (const auto& [key, value] : plan.settings) {
    if (key.ends_with("sasl.oauthbearer.jwks.endpoint.url")) urls.insert(value);
  }
  return urls.empty()
             ? ""
             : fmt::format("-Dorg.apache.kafka.sasl.oauthbearer.allowed.urls={} ", fmt::join(urls, ","));
}

void add_client_listeners(const Context& context, const Supplied& supplied, const Plan* stored, Plan& plan) {
  const Record& record = context.record;
  const bool new_cluster =
      record.joined.lower_bound(0) == record.joined.lower_bound(listeners::first_controller_id) &&
      context.world.now < record.created + wait_for_first_addresses;
  // By name, so that a new order in the spec restarts nothing.
  std::map<std::string, const listeners::Listener*> by_name;
  for (const auto& listener : context.spec.listeners) by_name[listener.name] = &listener;
  for (const auto& named : by_name) {
    const listeners::Listener& listener = *named.second;
    if (!record.listeners.contains(listener.name)) {
      if (new_cluster)
        plan.waiting = fmt::format("giving listener '{}' up to {} s to get its addresses", listener.name,
                                   wait_for_first_addresses.count());
      continue;
    }
    listeners::add_listener(plan.settings, listener);
    plan.addresses[listener.name] = address_for(context, listener, plan, stored);
    if (const auto& settings = supplied.settings(listener.name); !settings.empty()) {
      plan.secret_settings[listener.name] =
          fmt::format("settings.{}.{}", listener.name, listeners::digest(record.salt + settings));
    } else if (stored != nullptr && stored->secret_settings.contains(listener.name) &&
               !listener.authentication.secret_name.empty()) {
      plan.secret_settings[listener.name] = stored->secret_settings.at(listener.name);
    }
  }
}

void finish(const Context& context, Plan& plan) {
  for (const auto& [name, address] : plan.addresses) {
    if (!address.endpoint.host.empty()) continue;
    plan.waiting = fmt::format("listener '{}': {}", name,
                               lookup(lookup(context.addresses, name).brokers, plan.node_id).waiting);
  }
  listeners::seal(plan);
}

Plan wanted_plan(const Context& context, const Supplied& supplied, int id) {
  const auto& spec = context.spec;
  const Plan* stored = context.stored_plan(id);
  const bool broker = listeners::is_broker(spec, id);
  Plan plan{.node_id = id,
            .host = listeners::pod_host(spec, id, context.facts.cluster_domain, context.facts.pod_subdomain),
            .restart_request = context.record.restart_request,
            .cluster_id = context.record.cluster_id,
            .metadata_version = spec.metadata_version};
  if (!spec.existing) {
    add_node_settings(context, plan);
    add_formation(context, plan);
  }
  if (const auto* node = context.facts.node_of(id); broker && node != nullptr) {
    plan.node = node->name;
    if (!spec.existing) plan.rack = node->zone();
  } else if (stored != nullptr) {
    plan.node = stored->node;
    plan.rack = stored->rack;
  }
  if (broker) add_client_listeners(context, supplied, stored, plan);
  plan.jvm_options = allowed_key_urls(plan) + (broker ? spec.brokers : spec.controllers).jvm_options;
  finish(context, plan);
  return plan;
}

// The stored plan, with only what Kubernetes has changed. An address that it reassigned is taken at once, as
// the old one is dead anyway; what the spec changes waits for the node's turn, as it may be wrong.
Plan carry_forward(const Context& context, const Plan& stored, const Plan& wanted) {
  Plan plan = wanted;
  plan.waiting.clear();
  plan.settings = stored.settings;
  plan.secret_settings = stored.secret_settings;
  plan.jvm_options = stored.jvm_options;
  plan.restart_request = stored.restart_request;
  plan.addresses = stored.addresses;
  for (auto& [name, address] : plan.addresses) {
    const bool void_now = address.endpoint.host.empty() || (address.node_bound && stored.node != wanted.node);
    const auto newer = wanted.addresses.find(name);
    if (newer == wanted.addresses.end()) {
      if (void_now) return wanted;
    } else if (void_now || newer->second.recipe == address.recipe) {
      address = newer->second;
    }
  }
  finish(context, plan);
  return plan;
}

// The user's pods get the sidecar one by one, and where a pod is shows only then. The first must not go
// without a listener for want of the others' nodes.
bool can_activate(const Context& context, const listeners::ListenerAddresses& addresses) {
  if (!context.spec.existing) return addresses.complete();
  bool any = false;
  for (const auto& [id, address] : addresses.brokers) {
    const bool waits_for_node = address.node_bound && context.facts.node_of(id) == nullptr;
    if (!address.endpoint && !waits_for_node) return false;
    any |= address.endpoint.has_value();
  }
  return any;
}

}  // namespace

void activate_listeners(Context& context) {
  Record& record = context.record;
  std::erase_if(record.listeners,
                [&](const auto& active) { return context.listener(active.first) == nullptr; });
  std::map<std::string, int> node_ports;
  for (const auto& listener : context.spec.listeners) {
    const auto& addresses = context.addresses.at(listener.name);
    if (can_activate(context, addresses)) record.listeners.try_emplace(listener.name);
    const auto active = record.listeners.find(listener.name);
    if (active != record.listeners.end() && !addresses.bootstrap.empty()) {
      // A list of the brokers' own addresses is short of one while that pod is being replaced.
      const auto placed = [&](const auto& broker) {
        return broker.second.endpoint || !context.record.joined.contains(broker.first) ||
               context.facts.node_of(broker.first);
      };
      if (std::ranges::all_of(addresses.brokers, placed)) active->second.bootstrap = addresses.bootstrap;
    }
    if (listeners::type_of(listener).broker_service != "NodePort") continue;
    for (const auto& entry : listeners::entries(context.spec, listener, context.facts, record.brokers)) {
      const int port = entry.service().node_port;
      node_ports[entry.name()] = port != 0 ? port : lookup(record.node_ports, entry.name());
    }
  }
  record.node_ports = std::move(node_ports);
}

std::map<int, NodePlans> make_plans(const Context& context, const Supplied& supplied) {
  std::map<int, NodePlans> plans;
  for (const int id : node_ids(context.spec, context.record)) {
    const Plan wanted = wanted_plan(context, supplied, id);
    const Plan* stored = context.stored_plan(id);
    const Pod* pod = context.pod(id);
    const bool runs_it = pod != nullptr && pod->report && pod->report->revision == wanted.revision;
    const bool has_started = context.record.joined.contains(id) || (pod != nullptr && pod->report);
    const bool guarded = restarts_pods(context.spec) && stored != nullptr && has_started && !runs_it &&
                         stored->revision != wanted.revision;
    plans[id] = {wanted, guarded ? carry_forward(context, *stored, wanted) : wanted};
  }
  return plans;
}

}  // namespace herald::cluster
