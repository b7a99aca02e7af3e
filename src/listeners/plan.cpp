#include "listeners/plan.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/hash.h"
#include "base/json.h"
#include "listeners/settings.h"

namespace herald::listeners {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Advertised, endpoint, recipe, node_bound)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Revision, settings, addresses, request)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Plan, node_id, host, waiting, revision, settings,
                                                secret_settings, jvm_options, restart_request, addresses,
                                                rack, node, start_settings, cluster_id, metadata_version,
                                                initial_controllers, founding_pod_uid)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Report, revision, internal_files, listener_files, problem,
                                                advertised, misfit)

namespace {

std::string digest_of_files(const StringMap& secret, std::string_view prefix) {
  std::string all;
  for (const auto& [name, text] : secret) {
    if (name.starts_with(prefix)) all += name + text;
  }
  return digest(all);
}

}  // namespace

std::string digest(const std::string& text) { return sha256_hex(text).substr(0, 12); }

bool Plan::node_bound() const {
  return std::ranges::any_of(addresses, [](const auto& address) { return address.second.node_bound; });
}

void seal(Plan& plan) {
  std::string addresses = plan.rack;
  for (const auto& [name, address] : plan.addresses)
    addresses += "," + name + "=" + to_string(address.endpoint);
  plan.revision = {
      .settings = digest(dump(Json::array({plan.settings, plan.secret_settings, plan.jvm_options}))),
      .addresses = digest(addresses),
      .request = digest(plan.restart_request)};
}

Properties server_properties(const Plan& plan) {
  Properties settings = plan.settings;
  settings.insert(plan.start_settings.begin(), plan.start_settings.end());
  for (const auto& [name, address] : plan.addresses) advertise(settings, name, address.endpoint);
  if (!plan.rack.empty()) settings["broker.rack"] = plan.rack;
  return settings;
}

std::string write_plan(const Plan& plan) {
  Json json = plan;
  json["version"] = Plan::format_version;
  return dump(json);
}

Plan read_plan(const std::string& text) {
  const Json json = Json::parse(text);
  if (const int version = value_at<int>(json, "version"); version != Plan::format_version) {
    throw Error({plan_key,
                 fmt::format("it has version {}, and this Herald reads {}", version, Plan::format_version),
                 "delete the pod, so that it gets the operator's own version of the sidecar"});
  }
  return json.get<Plan>();
}

std::string write_report(const Report& report) { return dump(report); }
Report read_report(const std::string& text) { return Json::parse(text).get<Report>(); }

std::string internal_files_digest(const StringMap& secret) {
  return digest_of_files(secret, internal_truststore);
}
std::string listener_files_digest(const StringMap& secret) { return digest_of_files(secret, "listener."); }

}  // namespace herald::listeners
