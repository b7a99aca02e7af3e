#include "cluster/steps/next_step.h"

namespace herald::cluster {

Verdict next_step(const Situation& situation, Record& record) {
  Verdict all;
  std::vector concerns{replace_broken,   keep_acls, keep_users, keep_voters,
                       keep_min_in_sync, roll,      drain,      keep_metadata_version};
  if (situation.spec.existing) concerns = {roll_users_pods};
  for (const auto concern : concerns) {
    Verdict verdict = concern(situation, record);
    // A step that Kafka keeps refusing must not starve the concerns after it.
    if (verdict.step) {
      const auto failure = situation.failures.find(verdict.step->index());
      if (failure != situation.failures.end()) {
        verdict = blocked_by("StepFailed", describe(*verdict.step).message + " failed: " + failure->second,
                             verdict.needs);
      }
    }
    all.survey |= verdict.survey;
    all.needs.partitions |= verdict.needs.partitions;
    all.needs.reachability |= verdict.needs.reachability;
    if (all.needs.judged == -1) all.needs.judged = verdict.needs.judged;
    if (verdict.step) {
      all.waiting = describe(*verdict.step);
      all.step = std::move(verdict.step);
      all.blocked = false;
      return all;
    }
    if (verdict.waiting.reason.empty()) continue;
    all.blocked |= verdict.blocked;
    if (all.waiting.reason.empty()) {
      all.waiting = verdict.waiting;
    } else if (verdict.waiting.message != all.waiting.message && verdict.waiting.reason != "CannotCheck") {
      all.waiting.message += "; " + verdict.waiting.message;
    }
  }
  return all;
}

}  // namespace herald::cluster
