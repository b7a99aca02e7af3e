#include "kafka/metadata.h"

#include "kafka/api.h"

namespace herald::kafka {
namespace {

constexpr Api metadata_api{"Metadata", 3, {9, 9}};
constexpr Api describe_cluster_api{"DescribeCluster", 60, {2, 2}};

Node read_node(Reader& reply) {
  Node node{.id = reply.int32(), .address = {.host = reply.string()}};
  // Kafka lets a broker advertise any number. One that is no port becomes 0, which nothing listens on.
  const int port = reply.int32();
  node.address.port = port > 0 && port <= UINT16_MAX ? port : 0;
  node.rack = reply.string();
  return node;
}

Topic read_topic(Reader& reply) {
  const ErrorCode error = reply.error();
  Topic topic{.name = reply.string(), .error = error, .internal = reply.boolean()};
  reply.each([&] {
    Partition& partition = topic.partitions.emplace_back();
    partition.error = reply.error();
    partition.index = reply.int32();
    partition.leader = reply.int32();
    reply.int32();  // the leader's epoch
    partition.replicas = reply.int32s();
    partition.in_sync = reply.int32s();
    partition.offline = reply.int32s();
  });
  reply.int32();  // authorized operations
  return topic;
}

Writer metadata_request(const std::optional<std::vector<std::string>>& topics) {
  Writer request;
  topics ? request.each(*topics, [&](const std::string& name) { request.string(name); }) : request.null();
  // No creating of topics, and no authorized operations for the cluster or the topics.
  request.int8(false).int8(false).int8(false);
  return request;
}

Metadata read_metadata(Reader& reply) {
  Metadata result;
  reply.skip(throttle_time_size);
  reply.each([&] { result.brokers.push_back(read_node(reply)); });
  result.cluster_id = reply.string();
  result.controller = reply.int32();
  reply.each([&] { result.topics.push_back(read_topic(reply)); });
  return result;
}

}  // namespace

Metadata metadata(Connection& connection, const std::optional<std::vector<std::string>>& topics) {
  Writer request = metadata_request(topics);
  return ask(connection, metadata_api, request, read_metadata);
}

void sample_metadata(Connection connection, std::size_t count,
                     const std::function<bool(const Metadata&)>& take) {
  const std::string request = metadata_request(no_topics).end().take();
  std::vector<std::int32_t> ids(count);
  for (std::int32_t& id : ids)
    id = connection.send(metadata_api, connection.version_of(metadata_api), request);
  for (const std::int32_t id : ids) {
    if (!take(read_reply(connection, metadata_api, id, read_metadata))) return;
  }
}

Cluster describe_cluster(Connection& connection, Endpoints endpoints) {
  const bool include_fenced = endpoints == Endpoints::brokers;
  Writer request;
  request.int8(false).int8(endpoints).int8(include_fenced);
  return ask(connection, describe_cluster_api, request, [&](Reader& reply) {
    reply.skip(throttle_time_size);
    require(reply.outcome(), connection, describe_cluster_api);
    reply.int8();  // the endpoint type
    Cluster cluster{.id = reply.string(), .controller = reply.int32()};
    reply.each([&] {
      cluster.nodes.push_back(read_node(reply));
      cluster.nodes.back().fenced = reply.boolean();
    });
    return cluster;
  });
}

}  // namespace herald::kafka
