#pragma once

#include "cluster/steps/situation.h"

namespace herald::cluster {

// The one next step, or what is being waited for. Progress is noted in the record, which must be stored
// before the step is carried out.
Verdict next_step(const Situation& situation, Record& record);

// The concerns, most urgent first.
Verdict replace_broken(const Situation& situation, Record& record);
Verdict keep_acls(const Situation& situation, Record& record);
Verdict keep_users(const Situation& situation, Record& record);
Verdict keep_voters(const Situation& situation, Record& record);
Verdict keep_min_in_sync(const Situation& situation, Record& record);
Verdict roll(const Situation& situation, Record& record);
Verdict drain(const Situation& situation, Record& record);
Verdict keep_metadata_version(const Situation& situation, Record& record);

// The only concern where the user runs Kafka.
Verdict roll_users_pods(const Situation& situation, Record& record);

// How many replicas the brokers that leave still hold.
int replicas_to_move(const PartitionsView& partitions, int brokers);

}  // namespace herald::cluster
