#include "tools/doctor/examination.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <future>

#include "tools/client/capacity.h"
#include "tools/doctor/prober.h"

namespace herald::doctor {
namespace {

using namespace std::chrono_literals;

// Topics name brokers that the list leaves out. So does the "controller", a running broker picked at random
// for each reply, which finds those that hold no partition.
void survey(kafka::Connection connection, Examination& examination) {
  try {
    note_unlisted(kafka::metadata(connection, kafka::all_topics), examination);
    const auto enough = kafka::Clock::now() + 1s;
    kafka::sample_metadata(std::move(connection), 40, [&](const kafka::Metadata& drawn) {
      note_unlisted(drawn, examination);
      return kafka::Clock::now() < enough;
    });
  } catch (const kafka::Failure& failure) {
    examination.survey_failure = failure.problem().cause;
  }
}

std::vector<std::future<Probe>> start_probes(std::vector<kafka::Node> brokers, kafka::Settings settings) {
  // These replies list no topics, and a thousand of them may be in memory at once.
  settings.largest_reply = std::size_t{512} << 10;
  std::ranges::sort(brokers, {}, &kafka::Node::id);
  std::vector<std::future<Probe>> probes;
  probes.reserve(brokers.size());
  for (const kafka::Node& broker : brokers) {
    probes.push_back(std::async(std::launch::async, [=] {
      Prober prober(broker.address, broker.id, settings);
      if (auto visit = prober.visit()) prober.identify(*visit);
      return prober.result();
    }));
  }
  return probes;
}

}  // namespace

void note_unlisted(const kafka::Metadata& metadata, Examination& examination) {
  std::set<int> listed;
  for (const kafka::Node& broker : metadata.brokers) listed.insert(broker.id);
  const auto note = [&](std::set<int>& ids, int id) {
    if (id >= 0 && !listed.contains(id) && ids.size() < client::most_brokers) ids.insert(id);
  };
  note(examination.running_unlisted, metadata.controller);
  for (const kafka::Topic& topic : metadata.topics) {
    for (const kafka::Partition& partition : topic.partitions) {
      for (const int id : partition.replicas) note(examination.absent, id);
      // A stopped broker leaves the in-sync replicas, unless it was the last of them.
      if (partition.leader < 0 && partition.error != kafka::ErrorCode::listener_not_found) continue;
      for (const int id : partition.in_sync) note(examination.running_unlisted, id);
    }
  }
  for (const int id : examination.running_unlisted) examination.absent.erase(id);
}

Examination examine(const std::vector<kafka::Address>& bootstrap, const kafka::Settings& settings) {
  if (bootstrap.size() > client::most_brokers)
    throw Error({.cause = "there are over 1000 bootstrap addresses"});
  client::allow_many_sockets();
  Examination examination{.protocol = kafka::security_protocol(settings)};
  std::vector<std::future<Probe>> brokers;
  std::atomic_flag entered;
  const auto try_bootstrap = [&](std::size_t index) {
    Prober prober(bootstrap[index], std::nullopt, settings);
    auto visit = prober.visit();
    if (visit && !entered.test_and_set()) {
      examination.entry = index;
      brokers = start_probes(visit->brokers, settings);
      // A lone address is no weak point if it is a balancer's. If a broker advertises it, its probe will
      // tell.
      if (bootstrap.size() == 1 && visit->brokers.size() > 1 &&
          std::ranges::count(visit->brokers, bootstrap[0], &kafka::Node::address) == 0) {
        prober.identify(*visit);
      }
      survey(std::move(visit->connection), examination);
    }
    return prober.result();
  };
  std::vector<std::future<Probe>> entries;
  entries.reserve(bootstrap.size());
  for (std::size_t i = 0; i < bootstrap.size(); ++i) {
    entries.push_back(std::async(std::launch::async, try_bootstrap, i));
  }
  for (auto& probe : entries) examination.bootstrap.push_back(probe.get());
  for (auto& probe : brokers) examination.brokers.push_back(probe.get());
  for (const Probe& broker : examination.brokers) {
    if (broker.address == bootstrap[0])
      examination.bootstrap[0].answered_as.insert(broker.answered_as.begin(), broker.answered_as.end());
  }
  return examination;
}

}  // namespace herald::doctor
