#include "cluster/context.h"

#include <algorithm>

#include "listeners/names.h"

namespace herald::cluster {

const Pod* Context::pod(int node_id) const {
  return world.find<Pod>(Kind::pod, listeners::pod_name(spec, node_id));
}

const listeners::Plan* Context::stored_plan(int node_id) const {
  return world.find<listeners::Plan>(Kind::config_map,
                                     listeners::plan_name(listeners::pod_name(spec, node_id)));
}

const StringMap& Context::stored_files(int node_id) const {
  return world.secret_data(listeners::plan_name(listeners::pod_name(spec, node_id)));
}

const listeners::Listener* Context::listener(const std::string& name) const {
  const auto found = std::ranges::find(spec.listeners, name, &listeners::Listener::name);
  return found == spec.listeners.end() ? nullptr : &*found;
}

}  // namespace herald::cluster
