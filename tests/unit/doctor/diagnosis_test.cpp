#include "tools/doctor/diagnosis.h"

#include <gmock/gmock.h>

#include "tools/doctor/hosts.h"

namespace herald::doctor {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::IsEmpty;

TEST(Hosts, AreToldApartByTheirSpelling) {
  for (const char* name : {"kafka", "b-0.b.ns.svc", "b.ns.svc.cluster.example.", "kafka-0.kafka-headless",
                           "ip-1.ec2.internal"}) {
    EXPECT_TRUE(is_internal_name(name)) << name;
  }
  for (const char* name : {"b-1.example.com", "10.0.0.1", "fd00::1", "example.xn--p1ai", ""})
    EXPECT_FALSE(is_internal_name(name)) << name;
  for (const char* ip : {"10.0.0.1", "172.31.0.1", "192.168.1.1", "100.64.0.1", "fd00::1", "fe80::1%eth0"})
    EXPECT_TRUE(is_private(ip)) << ip;
  for (const char* ip : {"172.32.0.1", "100.128.0.1", "192.0.2.1", "2001:db8::1"})
    EXPECT_FALSE(is_private(ip)) << ip;
  EXPECT_TRUE(is_loopback({"127.0.1.1", "::1", "::ffff:127.0.0.1"}));
  EXPECT_FALSE(is_loopback({"127.0.0.1", "192.0.2.1"}));
  EXPECT_FALSE(is_loopback({}));
  EXPECT_TRUE(is_wildcard("::"));
  EXPECT_FALSE(is_wildcard("zero"));
}

Probe reached(const std::string& host, std::optional<int> id) {
  Probe probe{
      .address = {host, 443}, .id = id, .reached = Step::done, .ips = {"192.0.2.1"}, .cluster_id = "c"};
  probe.answered_as = id ? std::set{*id} : std::set{0, 1};
  return probe;
}

Examination behind_one_ip(const std::string& protocol) {
  return {protocol, {reached("all.test", std::nullopt)}, 0, {reached("b0.test", 0), reached("b1.test", 1)}};
}

TEST(Diagnose, OneIpServesManyBrokersOnlyWithSni) {
  const Diagnosis routed = diagnose(behind_one_ip("SASL_SSL"));
  EXPECT_THAT(routed.faults, IsEmpty());
  EXPECT_THAT(routed.warnings, IsEmpty());
  EXPECT_THAT(diagnose(behind_one_ip("PLAINTEXT")).faults,
              ElementsAre(Field(&Finding::code, "shared-address")));
}

TEST(Diagnose, ABrokersFaultComesBeforeABootstrapAddresses) {
  Examination examination = behind_one_ip("SSL");
  examination.bootstrap.push_back({.address = {"gone.example.com", 1}, .failure = kafka::FailureKind::dns});
  examination.brokers[1].answered_as = {0};
  EXPECT_THAT(diagnose(examination).faults,
              ElementsAre(Field(&Finding::code, "wrong-broker"), Field(&Finding::code, "unknown-name")));
}

TEST(NoteUnlisted, TellsARunningBrokerFromAStoppedOne) {
  using enum kafka::ErrorCode;
  const kafka::Topic topic{
      .partitions = {{.leader = 0, .replicas = {0, 1, 2}, .in_sync = {0, 1}},
                     {.error = listener_not_found, .replicas = {3}, .in_sync = {3}},
                     {.error = leader_not_available, .replicas = {4, 5}, .in_sync = {4}}}};
  Examination examination;
  note_unlisted({.controller = 5, .brokers = {{.id = 0}}, .topics = {topic}}, examination);
  EXPECT_THAT(examination.running_unlisted, ElementsAre(1, 3, 5));
  EXPECT_THAT(examination.absent, ElementsAre(2, 4));
}

}  // namespace
}  // namespace herald::doctor
