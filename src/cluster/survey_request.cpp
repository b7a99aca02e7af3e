#include "cluster/survey_request.h"

#include <fmt/core.h>

#include <algorithm>

#include "cluster/credentials/keyring.h"
#include "listeners/listener_type.h"
#include "listeners/settings.h"

namespace herald::cluster {
namespace {

void add_probes(const Context& context, const Member& member, SurveyRequest& request) {
  const Turn& turn = context.record.turn;
  const listeners::Plan* plan = context.stored_plan(member.id);
  if (plan == nullptr) return;
  for (const auto& [name, address] : plan->addresses) {
    const auto* listener = context.listener(name);
    if (listener == nullptr || listeners::type_of(*listener).loopback) continue;
    // During a turn, addresses that a firewall keeps from us would only slow it down.
    const bool of_interest =
        turn.id == -1 || (turn.id == member.id && std::ranges::count(turn.reachable, name) != 0);
    if (request.needs.reachability && of_interest && member.ready() && !address.endpoint.host.empty()) {
      const bool issued = listener->certificate.secret_name.empty();
      request.probes.push_back(
          {member.id, name, address.endpoint, listener->tls, !listener->authentication.type.empty(),
           issued ? split_pem(lookup(context.stored_files(member.id), listeners::keystore_file(name)))
                        .certificate
                  : ""});
    } else if (const auto& view = context.world.view;
               view && view->reachability.contains({member.id, name})) {
      request.known_reachability.insert(*view->reachability.find({member.id, name}));
    }
  }
}

}  // namespace

std::string digest_pods(const std::vector<Member>& members) {
  std::string states;
  for (const Member& member : members)
    states += fmt::format("{} {} {} {};", member.id, member.process(), member.started(), member.ready());
  return listeners::digest(states);
}

const BrokerView* broker_view(const World& world, const Member& member) {
  if (!world.view || !member.started() || member.pod->terminating) return nullptr;
  const auto found = world.view->brokers.find(member.id);
  return found != world.view->brokers.end() && found->second.process == member.process() ? &found->second
                                                                                         : nullptr;
}

SurveyRequest make_survey_request(const Context& context, const std::vector<Member>& members,
                                  const Needs& needs) {
  SurveyRequest request{.pods = digest_pods(members), .needs = needs};
  if (const auto& view = context.world.view; view && view->quorum) request.last_leader = view->quorum->leader;
  const bool full = needs.reachability && context.record.turn.id == -1;
  for (const Member& member : members) {
    // The nodes' own certificates are the ones that every node trusts, whatever has become of their
    // authority.
    if (const StringMap& files = context.stored_files(member.id); request.identity.key.empty()) {
      request.identity = split_pem(lookup(files, listeners::internal_keystore));
      request.authorities = lookup(files, listeners::internal_truststore);
    }
    add_probes(context, member, request);
    if (!member.started() || member.pod->terminating || member.pod->ip.empty()) continue;
    request.targets.push_back({member.id, member.pod->ip, member.host, member.process(), member.broker,
                               member.controller, member.ready()});
    // What a broker advertises cannot change while it runs. Its cordon can.
    const BrokerView* known = broker_view(context.world, member);
    if (known != nullptr && !full && !known->cordoned && member.id < context.spec.brokers.replicas)
      request.known_brokers[member.id] = *known;
  }
  return request;
}

void use_admin_access(const std::optional<AdminAccess>& admin, SurveyRequest& request) {
  request.admin = admin;
  if (!admin) request.targets.clear();
  // A broker passes on what is meant for the active controller.
  for (auto& target : request.targets) target.controller = true;
}

}  // namespace herald::cluster
