#include "listeners/names.h"

#include <fmt/core.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/replace.hpp>

namespace herald::listeners {

std::string broker_set_name(const Spec& spec) {
  return spec.existing ? spec.existing->stateful_set : spec.name + "-broker";
}

std::string controller_set_name(const Spec& spec) { return spec.name + "-controller"; }

int first_broker_id(const Spec& spec) { return spec.existing ? spec.existing->node_id_offset : 0; }

std::string pod_name(const Spec& spec, int node_id) {
  if (!spec.existing && node_id >= first_controller_id) {
    return fmt::format("{}-{}", controller_set_name(spec), node_id - first_controller_id);
  }
  return fmt::format("{}-{}", broker_set_name(spec), node_id - first_broker_id(spec));
}

std::string broker_entry_name(const Spec& spec, const Listener& listener, int broker_id) {
  return fmt::format("{}-{}-{}", spec.name, listener.name, broker_id);
}

std::string bootstrap_entry_name(const Spec& spec, const Listener& listener) {
  return fmt::format("{}-{}-bootstrap", spec.name, listener.name);
}

std::string kafka_listener_name(std::string_view name) {
  return boost::to_upper_copy(boost::replace_all_copy(std::string(name), "-", "_"));
}

std::string setting_prefix(std::string_view name) {
  return fmt::format("listener.name.{}.", boost::to_lower_copy(kafka_listener_name(name)));
}

}  // namespace herald::listeners
