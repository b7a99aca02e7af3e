#pragma once

#include <string>
#include <variant>
#include <vector>

#include "cluster/record.h"
#include "kafka/access.h"
#include "kafka/partitions.h"

// The things that Herald does to a running cluster. Each may be repeated without harm, so the operator may
// die between doing one and recording that it did.
namespace herald::cluster {

// Gives the node its wanted plan, then evicts its pod.
struct Restart {
  int id = 0;
  std::string pod_uid;
  std::string reason;
  std::string warning;
};

struct ElectLeaders {
  std::vector<kafka::TopicPartition> partitions;
};

struct Cordon {
  int id = 0;
};

struct Uncordon {
  int id = 0;
};

struct StartMoves {
  std::vector<Move> moves;
  std::int64_t bytes_per_second = 0;
};

// Cancels those that are still under way, and clears the throttles.
struct EndMoves {
  std::vector<Move> moves;
  std::vector<kafka::TopicPartition> cancel;
};

struct Unregister {
  int id = 0;
};

struct AddVoter {
  int id = 0;
  std::string directory_id;
  std::string host;
};

struct RemoveVoter {
  int id = 0;
  std::string directory_id;
};

struct Password {
  std::string text;
  std::string digest;
};

struct ChangeUsers {
  std::map<std::string, Password> set;
  Strings remove;
};

struct ChangeAcls {
  std::vector<kafka::Acl> add;
  std::vector<kafka::Acl> remove;
};

struct SetMinInSync {
  std::string value;
};

struct RaiseMetadataVersion {
  int level = 0;
};

using Step = std::variant<Restart, ElectLeaders, Cordon, Uncordon, StartMoves, EndMoves, Unregister, AddVoter,
                          RemoveVoter, ChangeUsers, ChangeAcls, SetMinInSync, RaiseMetadataVersion>;

// By kind of step, those that failed in the last seconds.
using StepFailures = std::map<std::size_t, std::string>;

struct StepText {
  std::string reason;  // for an Event or a condition
  std::string message;
};

StepText describe(const Step& step);

// Notes in the record that a step succeeded.
void note_done(const Step& step, Record& record);

}  // namespace herald::cluster
