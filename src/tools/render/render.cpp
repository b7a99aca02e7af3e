#include "tools/render/render.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/strings.h"
#include "listeners/names.h"
#include "listeners/node_settings.h"
#include "listeners/settings.h"

namespace herald::render {
namespace {

using namespace listeners;

Properties role_settings(const Spec& spec, int id, const Facts& facts, Place place) {
  Properties settings = node_settings(spec, id, facts, default_replication_factor(spec));
  if (place == Place::pods) add_pod_settings(settings, spec, facts, spec.controllers.replicas);
  if (const NodeFacts* node = facts.node_of(id);
      node != nullptr && is_broker(spec, id) && !node->zone().empty()) {
    settings["broker.rack"] = node->zone();
  }
  return settings;
}

Node render_node(const Spec& spec, int id, const Facts& facts, const Addresses& addresses, Place place) {
  Node node{.id = id, .name = pod_name(spec, id)};
  if (!spec.existing) node.settings = role_settings(spec, id, facts, place);
  if (is_broker(spec, id)) {
    for (const Listener& listener : spec.listeners) {
      add_listener(node.settings, listener);
      const Address& address = node.addresses[listener.name] = addresses.at(listener.name).brokers.at(id);
      if (address.endpoint) advertise(node.settings, listener.name, *address.endpoint);
      if (listener.authentication.type == "custom" && !listener.authentication.secret_name.empty()) {
        node.notes.push_back(fmt::format("Each key of Secret {} is one more setting, after the prefix {}",
                                         listener.authentication.secret_name, setting_prefix(listener.name)));
      }
    }
  }
  return node;
}

ClientView client_view(const Listener& listener, const ListenerAddresses& addresses) {
  ClientView view{.listener = listener.name, .protocol = security_protocol(listener)};
  if (addresses.bootstrap.empty()) {
    view.waiting = addresses.bootstrap_waiting;
  } else if (!addresses.complete()) {
    view.waiting = "not every broker has an address yet";
  } else {
    Strings servers;
    for (const Endpoint& endpoint : addresses.bootstrap) servers.push_back(to_string(endpoint));
    view.bootstrap_servers = joined(servers, ",");
  }
  return view;
}

}  // namespace

Rendering render_cluster(const Spec& spec, const Facts& facts, std::optional<int> brokers, Place place) {
  const Addresses addresses = derive(spec, facts, brokers.value_or(1));
  Rendering rendering{.cluster = spec.name};
  for (const Listener& listener : spec.listeners) {
    rendering.listeners.push_back(client_view(listener, addresses.at(listener.name)));
  }
  std::vector<int> ids = node_ids(spec, spec.controllers.replicas, brokers.value_or(1));
  std::ranges::sort(ids);  // brokers first
  for (const int id : ids) {
    rendering.nodes.push_back(render_node(spec, id, facts, addresses, place));
  }
  if (spec.existing)
    rendering.notes.emplace_back("The sidecar merges these listeners into the broker's own settings.");
  if (!brokers) {
    rendering.notes.push_back(fmt::format(
        "Only the first broker is shown. For all, give StatefulSet {} with -f.", broker_set_name(spec)));
  }
  return rendering;
}

void keep_only(Rendering& rendering, int node_id) {
  auto& nodes = rendering.nodes;
  if (std::ranges::count(nodes, node_id, &Node::id) == 0) {
    Strings runs;
    for (auto first = nodes.begin(); first != nodes.end();) {
      auto last = first;
      while (last + 1 != nodes.end() && (last + 1)->id == last->id + 1) ++last;
      runs.push_back(first == last ? std::to_string(first->id)
                                   : fmt::format("{} to {}", first->id, last->id));
      first = last + 1;
    }
    throw Error(
        {"--broker", fmt::format("there is no node {}", node_id), "the ids are " + joined(runs, " and ")});
  }
  std::erase_if(nodes, [&](const Node& node) { return node.id != node_id; });
}

}  // namespace herald::render
