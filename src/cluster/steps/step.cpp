#include "cluster/steps/step.h"

#include <fmt/format.h>

#include "base/strings.h"
#include "cluster/steps/metadata_version.h"

namespace herald::cluster {
namespace {

struct StepDescriber {
  StepText operator()(const Restart& step) const {
    const char* role = step.id >= listeners::first_controller_id ? "controller" : "broker";
    return {"Restarting", fmt::format("restarting {} {}: {}", role, step.id, step.reason)};
  }
  StepText operator()(const ElectLeaders& step) const {
    return {"ElectingLeaders", fmt::format("handing {} back to the preferred leader",
                                           counted(step.partitions.size(), "partition"))};
  }
  StepText operator()(const Cordon& step) const {
    return {"Cordoning", fmt::format("keeping new partitions off broker {}", step.id)};
  }
  StepText operator()(const Uncordon& step) const {
    return {"Uncordoning", fmt::format("clearing the cordon of broker {}", step.id)};
  }
  StepText operator()(const StartMoves& step) const {
    return {"Draining",
            fmt::format("moving {} off the brokers that leave", counted(step.moves.size(), "partition"))};
  }
  StepText operator()(const EndMoves& step) const {
    return {"Draining", step.cancel.empty() ? "clearing the replication throttles"
                                            : "cancelling " + counted(step.cancel.size(), "move")};
  }
  StepText operator()(const Unregister& step) const {
    return {"Unregistering", fmt::format("unregistering broker {}", step.id)};
  }
  StepText operator()(const AddVoter& step) const {
    return {"AddingVoter", fmt::format("adding node {} to the quorum", step.id)};
  }
  StepText operator()(const RemoveVoter& step) const {
    return {"RemovingVoter",
            fmt::format("removing node {} (directory {}) from the quorum", step.id, step.directory_id)};
  }
  StepText operator()(const ChangeUsers& step) const {
    return {"ChangingUsers", fmt::format("setting {} and removing {}", counted(step.set.size(), "password"),
                                         step.remove.size())};
  }
  StepText operator()(const ChangeAcls& step) const {
    return {"ChangingAcls",
            fmt::format("adding {} and removing {}", counted(step.add.size(), "ACL"), step.remove.size())};
  }
  StepText operator()(const SetMinInSync& step) const {
    return {"Configuring", "setting min.insync.replicas to " + step.value};
  }
  StepText operator()(const RaiseMetadataVersion& step) const {
    return {"Upgrading", "raising metadata.version to " + metadata_version_name(step.level)};
  }
};

}  // namespace

StepText describe(const Step& step) { return std::visit(StepDescriber{}, step); }

void note_done(const Step& step, Record& record) {
  if (const auto* uncordon = std::get_if<Uncordon>(&step)) {
    record.cordoned.erase(uncordon->id);
  } else if (const auto* end = std::get_if<EndMoves>(&step)) {
    if (record.moves == end->moves) record.moves.clear();
  } else if (std::holds_alternative<ElectLeaders>(step)) {
    record.turn = {};
  } else if (const auto* users = std::get_if<ChangeUsers>(&step)) {
    for (const auto& [name, password] : users->set) record.users[name] = password.digest;
    for (const auto& name : users->remove) record.users.erase(name);
  }
}

}  // namespace herald::cluster
