#include "sidecar/render.h"

#include <fmt/core.h>

#include "listeners/names.h"
#include "listeners/settings.h"

namespace herald::sidecar {
namespace {

std::string why_not_yet(const StoredPlan& stored, const listeners::StringMap& secret, const Pod& pod,
                        bool patient) {
  const listeners::Plan& plan = stored.plan;
  if (!stored.damage.empty()) return stored.damage;
  if (!plan.waiting.empty()) return plan.waiting;
  if (!plan.node.empty() && plan.node != pod.node && (plan.node_bound() || patient)) {
    return fmt::format("the plan is for node {}, and the operator has yet to make one for {}", plan.node,
                       pod.node);
  }
  listeners::Strings needed;
  const std::string directory = std::string(listeners::files_directory) + "/";
  for (const auto& [key, value] : plan.settings) {
    if (key.ends_with("store.location") && value.starts_with(directory))
      needed.push_back(value.substr(directory.size()));
  }
  for (const auto& [listener, key] : plan.secret_settings) needed.push_back(key);
  for (const auto& name : needed) {
    if (!secret.contains(name))
      return fmt::format("Secret/{} has no {} yet", listeners::plan_name(pod.name), name);
  }
  return "";
}

// Nothing while it is unsettled whether this pod is a founder of the quorum.
std::optional<std::string> format_options(const listeners::Plan& plan, const Pod& pod) {
  std::string options = "--cluster-id=" + plan.cluster_id + "\n";
  if (!plan.metadata_version.empty()) options += "--release-version=" + plan.metadata_version + "\n";
  if (plan.initial_controllers.empty()) return options + "--no-initial-controllers\n";
  if (plan.founding_pod_uid != pod.uid) return std::nullopt;
  return options + "--initial-controllers=" + plan.initial_controllers + "\n";
}

std::string secret_settings(const listeners::Plan& plan, const listeners::StringMap& secret) {
  listeners::Properties settings;
  for (const auto& [listener, file] : plan.secret_settings) {
    for (const auto& [key, value] : listeners::parse_properties(secret.at(file)))
      settings[listeners::setting_prefix(listener) + key] = value;
  }
  return listeners::write_properties(settings);
}

}  // namespace

Rendering render(const StoredPlan* stored, const listeners::StringMap* secret, const Pod& pod, bool patient) {
  const std::string name = listeners::plan_name(pod.name);
  if (stored == nullptr) return {.waiting = fmt::format("the operator has not written ConfigMap/{}", name)};
  if (secret == nullptr) return {.waiting = fmt::format("the operator has not written Secret/{}", name)};

  Rendering rendering{.waiting = why_not_yet(*stored, *secret, pod, patient)};
  for (const auto& [file, content] : *secret) {
    if (file.ends_with(".pem") || file == listeners::admin_key) rendering.files.push_back({file, content});
  }
  if (!secret->contains(listeners::admin_key))
    rendering.files.push_back({listeners::admin_key, std::nullopt});
  const listeners::Plan& plan = stored->plan;
  const listeners::Report report{plan.revision, listeners::internal_files_digest(*secret),
                                 listeners::listener_files_digest(*secret)};
  rendering.files.push_back({listener_digest_file, report.listener_files});
  if (!rendering.waiting.empty()) return rendering;

  rendering.files.push_back({"jvm-options", plan.jvm_options});
  rendering.files.push_back({"format-options", format_options(plan, pod)});
  rendering.files.push_back({properties_file, "#" + listeners::write_report(report) + "\n" +
                                                  stored->properties + secret_settings(plan, *secret)});
  return rendering;
}

listeners::Report report_of(const std::string& properties) {
  return listeners::read_report(properties.substr(1, properties.find('\n')));
}

}  // namespace herald::sidecar
