#include "tools/forward/pods.h"

#include <gmock/gmock.h>

#include "base/error.h"
#include "base/json.h"

namespace herald::forward {
namespace {

Objects pods() {
  return Json::parse(R"([
    {"metadata": {"name": "kafka-0", "labels": {"app": "kafka", "n": "0"}},
     "spec": {"containers": [{"ports": [{"name": "client", "containerPort": 9094}]}]},
     "status": {"podIPs": [{"ip": "10.0.0.1"}], "conditions": [{"type": "Ready", "status": "True"}]}},
    {"metadata": {"name": "kafka-1", "labels": {"app": "kafka", "n": "1"}},
     "spec": {"containers": [{"ports": [{"name": "client", "containerPort": 9094}]}]}},
    {"metadata": {"name": "web-1"}}])");
}

Objects services() {
  return Json::parse(R"([
    {"metadata": {"name": "kafka"},
     "spec": {"selector": {"app": "kafka"}, "ports": [{"name": "tcp", "port": 9092, "targetPort": "client"}]}},
    {"metadata": {"name": "second"},
     "spec": {"selector": {"n": "1"}, "ports": [{"port": 443, "nodePort": 30001, "targetPort": 9095}]},
     "status": {"loadBalancer": {"ingress": [{"hostname": "lb.example.com"}]}}}])");
}

TEST(PodsBehind, FollowsTheSelectorAndTheTargetPort) {
  for (const char* port : {"9092", "tcp"}) {
    EXPECT_THAT(pods_behind(services()[0], port, pods()),
                testing::ElementsAre(testing::FieldsAre(any_broker, testing::_, "kafka-0", 9094, true),
                                     testing::FieldsAre(any_broker, testing::_, "kafka-1", 9094, false)));
  }
  EXPECT_THROW(pods_behind(services()[0], "9093", pods()), Error);
}

TEST(Locate, TracesAnAddressToAPod) {
  const struct {
    const char* behaviour;
    Target broker;
    const char* want;
  } cases[] = {
      {"the pod's DNS name, whatever the id", {100, {"kafka-1.headless.ns.svc", 9094}}, "kafka-1:9094"},
      {"the pod's name on a public port", {100, {"kafka-0.example.com", 443}}, "kafka-0:9094"},
      {"the pod's IP", {1, {"10.0.0.1", 9094}}, "kafka-0:9094"},
      {"its own Service", {0, {"second.ns.svc", 443}}, "kafka-1:9095"},
      {"its own balancer", {0, {"lb.example.com", 443}}, "kafka-1:9095"},
      {"its own node port", {0, {"192.0.2.1", 30001}}, "kafka-1:9095"},
      {"only the id", {1, {"localhost", 19093}}, "kafka-1:9094"},
      {"nothing", {7, {"localhost", 19099}}, "none"},
  };
  const auto behind = pods_behind(services()[0], "9092", pods());
  for (const auto& row : cases) {
    const auto found = locate(row.broker, pods(), services(), behind);
    EXPECT_EQ(found ? found->pod + ':' + std::to_string(found->pod_port) : "none", row.want) << row.behaviour;
  }
  EXPECT_EQ(locate({7, {"localhost", 9092}}, pods(), services(), {behind[0]})->pod, "kafka-0");
}

}  // namespace
}  // namespace herald::forward
