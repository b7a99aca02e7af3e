#pragma once

#include "base/json.h"
#include "cluster/plans.h"
#include "cluster/steps/situation.h"

namespace herald::cluster {

struct Condition {
  std::string type;
  std::optional<bool> holds;  // nothing for Unknown
  std::string reason;
  std::string message;
};

struct Status {
  Json fields = Json::object();  // all but the conditions
  std::vector<Condition> conditions;
};

// Marks a listener published once every broker advertises it.
void publish_listeners(Context& context, const std::vector<Member>& members);

Status make_status(const Context& context, const Json& stored, const std::vector<Member>& members,
                   const std::map<int, NodePlans>& plans, const Verdict& verdict,
                   std::vector<Problem> credential_problems);

// For a cluster that Herald must not touch.
Status held_status(const KafkaCluster& cluster, const std::string& reason, const std::string& message);

// What to store. `failures` are the writes that the API server refused.
Json finish_status(Status status, const KafkaCluster& cluster, const std::vector<Problem>& failures,
                   Moment now);

}  // namespace herald::cluster
