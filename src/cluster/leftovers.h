#pragma once

#include "cluster/manifests/manifest.h"
#include "cluster/steps/situation.h"

namespace herald::cluster {

// What Herald made, and neither wants nor still needs.
std::vector<ObjectKey> leftovers(const Context& context, const std::vector<Member>& members,
                                 const std::set<ObjectKey>& wanted);

// The size that each claim must grow to, by name.
StringMap claims_to_grow(const Context& context);

}  // namespace herald::cluster
