#pragma once

#include "cluster/context.h"
#include "cluster/existing.h"
#include "cluster/steps/situation.h"
#include "pki/certificate.h"

namespace herald::cluster {

// Whom to ask, what, and with which credentials.
struct SurveyRequest {
  struct Target {
    int id = 0;
    std::string ip;  // dialled directly, as DNS lags behind a new pod
    std::string host;
    std::string process;
    bool broker = false;
    bool controller = false;
    bool ready = false;
  };
  struct Probe {
    int id = 0;
    std::string listener;
    listeners::Endpoint endpoint;
    bool tls = false;
    bool authenticated = false;
    std::string certificate;  // the broker's own, if no other has the same
  };

  std::string pods;
  Needs needs;
  pki::KeyPair identity;
  std::string authorities;
  std::optional<AdminAccess> admin;  // in place of those and of the internal listeners
  std::vector<Target> targets;
  int last_leader = -1;  // of the quorum
  std::vector<Probe> probes;
  // Still true from the last view, and not asked again.
  std::map<int, BrokerView> known_brokers;
  decltype(View::reachability) known_reachability;
};

// A view is good for a step only while this stays the same.
std::string digest_pods(const std::vector<Member>& members);

SurveyRequest make_survey_request(const Context& context, const std::vector<Member>& members,
                                  const Needs& needs);

// Turns a request to Kafka that the user runs. Without access, there is nobody to ask.
void use_admin_access(const std::optional<AdminAccess>& admin, SurveyRequest& request);

// What the running broker reports, or null.
const BrokerView* broker_view(const World& world, const Member& member);

}  // namespace herald::cluster
