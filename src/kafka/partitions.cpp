#include "kafka/partitions.h"

#include "kafka/api.h"

namespace herald::kafka {
namespace {

constexpr Api elect_leaders_api{"ElectLeaders", 43, {2, 2}};
constexpr Api alter_reassignments_api{"AlterPartitionReassignments", 45, {0, 0}};
constexpr Api list_reassignments_api{"ListPartitionReassignments", 46, {0, 0}};

// Calls read(TopicPartition) for each partition of each topic.
template <typename Read>
void each_partition(Reader& reply, Read read) {
  reply.each([&] {
    const std::string topic = reply.string();
    // The name is copied for each partition, so its length must be bounded for memory to be.
    if (topic.size() > 249) throw Malformed("a topic's name is too long");
    reply.each([&] { read(TopicPartition{topic, reply.int32()}); });
  });
}

PartitionFailures read_failures(Reader& reply, ErrorCode harmless) {
  PartitionFailures failures;
  each_partition(reply, [&](const TopicPartition& partition) {
    const Outcome outcome = reply.outcome();
    if (!outcome.ok() && outcome.code != harmless) failures[partition] = outcome;
  });
  return failures;
}

}  // namespace

PartitionFailures elect_preferred_leaders(Connection& connection,
                                          const std::vector<TopicPartition>& partitions) {
  std::map<std::string, std::vector<int>> by_topic;
  for (const auto& partition : partitions) by_topic[partition.topic].push_back(partition.index);
  constexpr int preferred = 0;
  Writer request;
  request.int8(preferred)
      .each(by_topic, [&](const auto& topic) { request.string(topic.first).int32s(topic.second); })
      .int32(work_time_ms(connection));
  return ask(connection, elect_leaders_api, request, [&](Reader& reply) {
    reply.skip(throttle_time_size);
    require({reply.error()}, connection, elect_leaders_api);
    return read_failures(reply, ErrorCode::election_not_needed);
  });
}

PartitionFailures alter_reassignments(
    Connection& connection, const std::map<TopicPartition, std::optional<std::vector<int>>>& replicas) {
  std::map<std::string, std::map<int, std::optional<std::vector<int>>>> by_topic;
  for (const auto& [partition, wanted] : replicas) by_topic[partition.topic][partition.index] = wanted;
  Writer request;
  request.int32(work_time_ms(connection)).each(by_topic, [&](const auto& topic) {
    request.string(topic.first).each(topic.second, [&](const auto& partition) {
      request.int32(partition.first);
      partition.second ? request.int32s(*partition.second) : request.null();
    });
  });
  return ask(connection, alter_reassignments_api, request, [&](Reader& reply) {
    reply.skip(throttle_time_size);
    require(reply.outcome(), connection, alter_reassignments_api);
    return read_failures(reply, ErrorCode::no_reassignment_in_progress);
  });
}

std::vector<Reassignment> list_reassignments(Connection& connection) {
  return ask(connection, list_reassignments_api, Writer().int32(work_time_ms(connection)).null(),
             [&](Reader& reply) {
               reply.skip(throttle_time_size);
               require(reply.outcome(), connection, list_reassignments_api);
               std::vector<Reassignment> moves;
               each_partition(reply, [&](const TopicPartition& partition) {
                 moves.push_back({partition, reply.int32s(), reply.int32s(), reply.int32s()});
               });
               return moves;
             });
}

}  // namespace herald::kafka
