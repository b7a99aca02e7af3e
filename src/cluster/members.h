#pragma once

#include "cluster/plans.h"
#include "cluster/steps/situation.h"

namespace herald::cluster {

// How each node stands against what is wanted of it. Notes in the record which have joined.
// `files` is what each node's Secret is to hold.
std::vector<Member> assess_members(Context& context, const std::map<int, NodePlans>& plans,
                                   const std::map<int, StringMap>& files);

}  // namespace herald::cluster
