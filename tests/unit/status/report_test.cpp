#include "tools/status/report.h"

#include <gmock/gmock.h>

#include "base/json.h"

namespace herald::status {
namespace {

using testing::HasSubstr;

Json draining_cluster() {
  return Json::parse(R"({
    "metadata": {"name": "events", "namespace": "data", "generation": 2},
    "status": {"observedGeneration": 2, "drain": {"brokers": [3, 4], "replicasLeft": 17},
               "conditions": [{"type": "Ready", "status": "True", "reason": "Advertised"},
                              {"type": "Progressing", "status": "True", "reason": "Draining",
                               "message": "a\u001b[2Jb\u009bc\nd"}]}})");
}

TEST(StatusReport, SaysWhatADrainWaitsFor) {
  EXPECT_THAT(as_text(draining_cluster()),
              HasSubstr("Draining\n  Brokers:        3, 4\n  Replicas left:  17\n"));
}

TEST(StatusReport, KeepsControlSequencesOffTheTerminal) {
  EXPECT_THAT(as_text(draining_cluster()), HasSubstr("Draining: a [2Jb c d\n"));
}

TEST(StatusReport, IsNotHealthyOnTheWordOfAnEarlierSpec) {
  Json cluster = draining_cluster();
  EXPECT_TRUE(is_healthy(cluster));
  cluster["metadata"]["generation"] = 3;
  EXPECT_FALSE(is_healthy(cluster));
  EXPECT_THAT(as_text(cluster), HasSubstr("describes an earlier one"));
  cluster.erase("status");
  EXPECT_THAT(as_text(cluster), HasSubstr("No status yet"));
}

}  // namespace
}  // namespace herald::status
