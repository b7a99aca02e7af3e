#pragma once

#include <map>

#include "cluster/context.h"
#include "cluster/credentials/supplied.h"

namespace herald::cluster {

// A new cluster waits this long for its listeners' addresses, which spares its brokers a restart.
inline constexpr std::chrono::seconds wait_for_first_addresses{30};

struct NodePlans {
  listeners::Plan wanted;   // what the spec and the facts call for
  listeners::Plan current;  // what the node gets until it is its turn to restart
};

// Gives brokers each listener whose addresses all exist, and remembers what a gap in the facts must not take
// away.
void activate_listeners(Context& context);

// By node id.
std::map<int, NodePlans> make_plans(const Context& context, const Supplied& supplied);

}  // namespace herald::cluster
