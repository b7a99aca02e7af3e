#include <algorithm>

#include "cluster/steps/next_step.h"
#include "kafka/guard_acl.h"

namespace herald::cluster {
namespace {

std::set<kafka::Acl> wanted_acls(const listeners::Spec& spec) {
  using Acl = kafka::Acl;
  std::set<Acl> acls{kafka::guard_acl()};
  if (!spec.deny_by_default) {
    // Kafka's tools read the cluster to describe a topic.
    acls.insert({.principal = "User:*", .operation = Acl::Operation::describe});
    acls.insert({.principal = "User:*", .operation = Acl::Operation::describe_configs});
  }
  for (const auto& user : spec.users) {
    if (!user.admin) continue;
    acls.insert({.principal = "User:" + user.name});
    // Where topics are open, an ACL on all of them would close them to everyone else.
    if (!spec.deny_by_default) continue;
    for (const auto type : {Acl::Type::topic, Acl::Type::group, Acl::Type::transactional_id}) {
      acls.insert({.type = type, .name = "*", .principal = "User:" + user.name});
    }
  }
  return acls;
}

}  // namespace

Verdict keep_acls(const Situation& situation, Record& record) {
  const auto wanted = wanted_acls(situation.spec);
  if (auto verdict = require_cluster_view(situation, {})) return wanted == record.acls ? Verdict{} : *verdict;
  const auto& present = situation.view->cluster->acls;
  // The record names those that are ours, so that anyone else's are left alone.
  std::erase_if(record.acls,
                [&](const auto& acl) { return !wanted.contains(acl) && !present.contains(acl); });
  record.acls.insert(wanted.begin(), wanted.end());
  ChangeAcls change;
  std::ranges::set_difference(wanted, present, std::back_inserter(change.add));
  std::ranges::set_difference(record.acls, wanted, std::back_inserter(change.remove));
  if (change.add.empty() && change.remove.empty()) return {};
  return {.step = std::move(change)};
}

Verdict keep_users(const Situation& situation, Record& record) {
  ChangeUsers change;
  for (const auto& [name, password] : situation.passwords) {
    const auto known = record.users.find(name);
    if (known == record.users.end() || known->second != password.digest) change.set[name] = password;
  }
  for (const auto& known : record.users) {
    const auto user = std::ranges::find(situation.spec.users, known.first, &listeners::User::name);
    // One whose Secret is missing keeps the last password.
    if (user == situation.spec.users.end() || user->secret_name.empty()) change.remove.push_back(known.first);
  }
  if (change.set.empty() && change.remove.empty()) return {};
  if (auto verdict = require_cluster_view(situation, {})) return *verdict;
  for (const auto& user : change.set) record.users[user.first].clear();
  for (const auto& name : change.remove) record.users[name].clear();
  return {.step = std::move(change)};
}

}  // namespace herald::cluster
