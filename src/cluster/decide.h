#pragma once

#include "cluster/manifests/manifest.h"
#include "cluster/status.h"
#include "cluster/survey_request.h"

namespace herald::cluster {

// All that one pass is to do, in this order.
struct Decision {
  Manifests foundations;  // the record and the authorities: nothing else may happen unless these are stored
  Manifests secrets;      // with the Role: what the objects refer to
  Manifests objects;
  std::vector<ObjectKey> removals;
  StringMap claim_sizes;
  Verdict verdict;
  std::optional<Status> status;  // nothing while the operator has yet to see for itself

  std::optional<SurveyRequest> survey;
  bool survey_is_due = false;
  std::chrono::seconds patience{60};  // until the next survey and pass, if nothing happens

  std::vector<Member> members;  // these point into the world
  std::map<int, NodePlans> plans;
  std::map<std::string, Moment> expiries;  // of certificates
};

// Does no I/O, and is deterministic but for the keys and ids that it makes.
Decision decide(const World& world);

}  // namespace herald::cluster
