#include "cluster/steps/situation.h"

#include <fmt/format.h>

#include <algorithm>

#include "cluster/steps/safety.h"

namespace herald::cluster {
namespace {

// That a new cluster does not answer yet is no news.
Verdict cannot_check(const Situation& situation, const std::string& why, const Needs& needs = {}) {
  const auto has_served = [](const Member& member) { return member.broker && member.joined; };
  return std::ranges::any_of(situation.members, has_served) ? blocked_by("CannotCheck", why, needs)
                                                            : Verdict{.needs = needs};
}

}  // namespace

const Member* Situation::member(int id) const {
  const auto found = std::ranges::find(members, id, &Member::id);
  return found == members.end() ? nullptr : &*found;
}

std::set<int> Situation::absent() const {
  std::set<int> ids;
  for (const Member& member : members) {
    if (!member.started() || member.pod->terminating) ids.insert(member.id);
  }
  return ids;
}

std::optional<Verdict> require_quorum_view(const Situation& situation) {
  if (situation.view == nullptr) return Verdict{.survey = true};
  if (!situation.view->quorum)
    return cannot_check(situation, "the quorum does not answer: " + situation.view->trouble);
  return std::nullopt;
}

std::optional<Verdict> require_cluster_view(const Situation& situation, const Needs& needs) {
  const View* view = situation.view;
  if (view == nullptr || (needs.partitions && !view->needs.partitions) ||
      (needs.reachability && !view->needs.reachability) ||
      (needs.judged != -1 && needs.judged != view->needs.judged)) {
    return Verdict{.survey = true, .needs = needs};
  }
  if (!view->quorum || !view->cluster)
    return cannot_check(situation, "Kafka does not answer: " + view->trouble, needs);
  // A broker answers from its own copy of the metadata, even when it is cut off.
  if (!follows_quorum(*view->quorum, view->cluster->source)) {
    return cannot_check(situation,
                        fmt::format("broker {} has fallen behind the quorum", view->cluster->source), needs);
  }
  return std::nullopt;
}

std::string some_of(const Strings& names) {
  constexpr std::size_t shown = 8;
  if (names.size() <= shown) return fmt::format("{}", fmt::join(names, ", "));
  return fmt::format("{} and {} more", fmt::join(names.begin(), names.begin() + shown, ", "),
                     names.size() - shown);
}

}  // namespace herald::cluster
