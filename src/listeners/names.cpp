#include "listeners/names.h"

#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>
#include <numeric>

#include "base/strings.h"

namespace herald::listeners {

std::string broker_set_name(const Spec& spec) {
  return spec.existing ? spec.existing->stateful_set : spec.name + "-broker";
}

std::string controller_set_name(const Spec& spec) { return spec.name + "-controller"; }

int first_broker_id(const Spec& spec) { return spec.existing ? spec.existing->node_id_offset : 0; }

std::vector<int> node_ids(const Spec& spec, int controllers, int brokers) {
  const int dedicated = spec.combined ? 0 : controllers;
  std::vector<int> ids(dedicated + brokers);
  std::iota(ids.begin(), ids.begin() + dedicated, first_controller_id);
  std::iota(ids.begin() + dedicated, ids.end(), first_broker_id(spec));
  return ids;
}

std::string pod_name(const Spec& spec, int node_id) {
  if (!spec.existing && node_id >= first_controller_id) {
    return fmt::format("{}-{}", controller_set_name(spec), node_id - first_controller_id);
  }
  return fmt::format("{}-{}", broker_set_name(spec), node_id - first_broker_id(spec));
}

std::string service_host(const Spec& spec, std::string_view service, std::string_view cluster_domain) {
  return fmt::format("{}.{}.svc.{}", service, spec.namespace_name, cluster_domain);
}

std::string pod_host(const Spec& spec, int node_id, std::string_view cluster_domain,
                     std::string_view subdomain) {
  const std::string pod = pod_name(spec, node_id);
  const std::string set = pod.substr(0, pod.rfind('-'));
  return pod + "." + service_host(spec, subdomain.empty() ? set : subdomain, cluster_domain);
}

std::string broker_entry_name(const Spec& spec, const Listener& listener, int broker_id) {
  return fmt::format("{}-{}-{}", spec.name, listener.name, broker_id);
}

std::string bootstrap_entry_name(const Spec& spec, const Listener& listener) {
  return fmt::format("{}-{}-bootstrap", spec.name, listener.name);
}

std::string kafka_listener_name(std::string_view name) {
  return upper_case(boost::replace_all_copy(std::string(name), "-", "_"));
}

std::string setting_prefix(std::string_view name) {
  return fmt::format("listener.name.{}.", lower_case(kafka_listener_name(name)));
}

}  // namespace herald::listeners
