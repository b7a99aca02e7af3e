#include "cluster/leftovers.h"

#include <algorithm>

#include "cluster/identity.h"
#include "listeners/quantity.h"
#include "listeners/settings.h"

namespace herald::cluster {
namespace {

// A broker's address must lead somewhere for as long as a broker may hand it out.
bool may_be_advertised(const Context& context, const std::vector<Member>& members,
                       const std::string& listener) {
  return std::ranges::any_of(members, [&](const Member& member) {
    const auto* plan = context.stored_plan(member.id);
    if (!member.broker || plan == nullptr) return false;
    const bool runs_older = member.pod != nullptr && member.pod->report &&
                            member.pod->report->revision.settings != plan->revision.settings;
    return runs_older || plan->addresses.contains(listener);
  });
}

}  // namespace

std::vector<ObjectKey> leftovers(const Context& context, const std::vector<Member>& members,
                                 const std::set<ObjectKey>& wanted) {
  std::vector<ObjectKey> keys;
  for (const auto& [key, object] : context.world.objects) {
    const bool retained_entry =
        object->owner_uid.empty() && key.first == Kind::service && !object->listener.empty();
    const bool ours = object->managed && (object->owner_uid == context.world.cluster->uid || retained_entry);
    if (!ours || object->terminating || wanted.contains(key)) continue;
    const bool of_removed_listener =
        !object->listener.empty() && context.listener(object->listener) == nullptr;
    if (of_removed_listener && !key.second.ends_with("-bootstrap") &&
        may_be_advertised(context, members, object->listener))
      continue;
    keys.push_back(key);
  }
  return keys;
}

StringMap claims_to_grow(const Context& context) {
  StringMap sizes;
  for (const int id : node_ids(context.spec, context.record)) {
    const auto& size =
        (listeners::is_broker(context.spec, id) ? context.spec.brokers : context.spec.controllers)
            .storage.size;
    const std::string name = claim_name(context.spec, id);
    const Claim* claim = context.world.find<Claim>(Kind::claim, name);
    if (claim != nullptr && claim->bound &&
        listeners::parse_quantity(claim->size) < listeners::parse_quantity(size))
      sizes[name] = size;
  }
  return sizes;
}

}  // namespace herald::cluster
