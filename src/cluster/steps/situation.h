#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cluster/objects.h"
#include "cluster/record.h"
#include "cluster/steps/step.h"
#include "cluster/view.h"

namespace herald::cluster {

// A broker or controller, and how it stands.
struct Member {
  int id = 0;
  bool broker = false;
  bool controller = false;
  std::string host;
  const Pod* pod = nullptr;
  std::string outdated;    // why it must restart; empty if it need not
  std::string waiting;     // why it cannot start
  bool joined = false;     // it has been ready
  bool proven = false;     // ... with the template and settings that it has now
  bool reloading = false;  // it has yet to load the certificates that it is to show

  bool ready() const { return pod != nullptr && pod->ready; }
  // Nodes learn of a ready pod a moment later, and until then refuse connections to the bootstrap Service.
  bool routed(Moment now) const { return ready() && now >= pod->ready_changed + std::chrono::seconds(2); }
  bool started() const { return pod != nullptr && pod->running && pod->report; }
  // Tells one run of Kafka from the next.
  std::string process() const { return pod == nullptr ? "" : pod->uid + "/" + std::to_string(pod->restarts); }
};

struct Situation {
  const listeners::Spec& spec;
  std::vector<Member> members;  // controllers first, then by id; without those that are stopped and gone
  std::map<std::string, Password> passwords;  // of the users whose Secrets are sound
  const View* view = nullptr;                 // only if it is recent and nothing has happened since
  Moment now;
  StepFailures failures;
  bool users_roll = false;  // Kubernetes is replacing the pods of the user's StatefulSet

  const Member* member(int id) const;
  // The nodes that are down or going down, which Kafka takes seconds to notice.
  std::set<int> absent() const;
};

// What one concern has to say: a step to take, something to wait for, or nothing.
struct Verdict {
  std::optional<Step> step;
  StepText waiting;
  bool blocked = false;  // it will not pass by itself
  bool survey = false;   // Kafka must be asked before anything can be said
  Needs needs;           // of the next survey

  bool idle() const { return !step && waiting.reason.empty() && !survey; }
};

inline Verdict wait_for(std::string reason, std::string message, Needs needs = {}) {
  return {.waiting = {std::move(reason), std::move(message)}, .needs = needs};
}

inline Verdict blocked_by(std::string reason, std::string message, Needs needs = {}) {
  return {.waiting = {std::move(reason), std::move(message)}, .blocked = true, .needs = needs};
}

// Nothing if the view holds a broker's word on the cluster, and all of `needs`. Otherwise what to answer.
std::optional<Verdict> require_cluster_view(const Situation& situation, const Needs& needs);
std::optional<Verdict> require_quorum_view(const Situation& situation);

// The first few, and how many more.
std::string some_of(const Strings& names);

}  // namespace herald::cluster
