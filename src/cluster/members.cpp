#include "cluster/members.h"

#include <fmt/format.h>

#include "cluster/existing.h"
#include "cluster/identity.h"
#include "cluster/manifests/workloads.h"
#include "listeners/settings.h"

namespace herald::cluster {
namespace {

bool lacks_listener_files(const Pod& pod, const StringMap& files) {
  return pod.report && pod.report->listener_files != listeners::listener_files_digest(files);
}

std::string why_outdated(const listeners::Spec& spec, const Pod& pod, const std::string& pod_template,
                         const listeners::Plan& wanted, const StringMap& files) {
  // One that serves, and whose plan is not whole, could not start again.
  if (pod.ready && !wanted.waiting.empty()) return "";
  Strings reasons;
  if (!spec.existing && pod.template_digest != pod_template)
    reasons.emplace_back("its image or pod template changed");
  bool requested = pod.restart_requested;
  // One that has not started will load its plan as it is then.
  if (pod.report && wanted.waiting.empty()) {
    const auto& running = pod.report->revision;
    if (running.settings != wanted.revision.settings) reasons.emplace_back("its settings changed");
    if (running.addresses != wanted.revision.addresses) reasons.emplace_back("its address or rack changed");
    if (pod.report->internal_files != listeners::internal_files_digest(files))
      reasons.emplace_back("the internal authority is being renewed");
    // Loading them while it runs takes a request to Kafka.
    if (!can_ask_kafka(spec) && lacks_listener_files(pod, files))
      reasons.emplace_back("its certificates changed");
    requested |= running.request != wanted.revision.request;
  }
  if (requested) reasons.emplace_back("a restart was asked for");
  return fmt::format("{}", fmt::join(reasons, ", "));
}

}  // namespace

std::vector<Member> assess_members(Context& context, const std::map<int, NodePlans>& plans,
                                   const std::map<int, StringMap>& files) {
  const auto& spec = context.spec;
  Record& record = context.record;
  const std::string templates[] = {template_digest(context, Role::controller),
                                   template_digest(context, Role::broker)};
  std::vector<Member> members;
  std::map<int, std::string> joined;
  for (const int id : node_ids(spec, record)) {
    const auto& [wanted, current] = plans.at(id);
    Member member{.id = id,
                  .broker = listeners::is_broker(spec, id),
                  .controller = listeners::is_controller(spec, id),
                  .host = wanted.host,
                  .pod = context.pod(id),
                  .waiting = current.waiting};
    if (member.broker && record.stopped_from != 0 && id >= record.stopped_from && member.pod == nullptr)
      continue;
    if (record.joined.contains(id)) joined[id] = record.joined.at(id);
    if (const Pod* pod = member.pod) {
      const std::string signature =
          pod->template_digest + (pod->report ? pod->report->revision : current.revision).settings;
      if (pod->ready && pod->report) joined[id] = signature;
      member.proven = lookup(joined, id) == signature;
      member.reloading = lacks_listener_files(*pod, files.at(id));
      // One that serves is not stopped while it could not start again.
      if (!pod->ready || current.waiting.empty()) {
        member.outdated = why_outdated(spec, *pod, templates[member.broker ? 1 : 0], wanted, files.at(id));
      }
    }
    member.joined = joined.contains(id);
    members.push_back(std::move(member));
  }
  record.joined = std::move(joined);
  return members;
}

}  // namespace herald::cluster
