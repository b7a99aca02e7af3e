#include "kafka/quorum.h"

#include "kafka/api.h"

namespace herald::kafka {
namespace {

constexpr Api describe_quorum_api{"DescribeQuorum", 55, {2, 2}};
constexpr Api update_features_api{"UpdateFeatures", 57, {2, 2}};
constexpr Api unregister_broker_api{"UnregisterBroker", 64, {0, 0}};
constexpr Api add_voter_api{"AddRaftVoter", 80, {0, 0}};
constexpr Api remove_voter_api{"RemoveRaftVoter", 81, {0, 0}};

std::vector<QuorumReplica> read_replicas(Reader& reply) {
  std::vector<QuorumReplica> replicas;
  reply.each([&] {
    replicas.push_back(
        {reply.int32(), uuid_to_text(reply.raw(uuid_size)), reply.int64(), reply.int64(), reply.int64()});
  });
  return replicas;
}

// For the calls whose reply is just an outcome.
void change_cluster(Connection& connection, const Api& api, Writer& request,
                    ErrorCode harmless = ErrorCode::none) {
  ask(connection, api, request, [&](Reader& reply) {
    reply.skip(throttle_time_size);
    const Outcome outcome = reply.outcome();
    if (outcome.code != harmless) require(outcome, connection, api);
  });
}

}  // namespace

Quorum describe_quorum(Connection& connection) {
  Writer request;
  request.count(1).string("__cluster_metadata").count(1).int32(0).end().end();
  return ask(connection, describe_quorum_api, request, [&](Reader& reply) {
    require(reply.outcome(), connection, describe_quorum_api);
    Quorum quorum;
    reply.each([&] {
      reply.string();  // the topic
      reply.each([&] {
        reply.int32();  // the partition
        require(reply.outcome(), connection, describe_quorum_api);
        quorum = {reply.int32(), reply.int32(), reply.int64(), read_replicas(reply), read_replicas(reply)};
      });
    });
    reply.each([&] {
      ListenerAddresses& listeners = quorum.endpoints[reply.int32()];
      reply.each([&] {
        Address& address = listeners[reply.string()];
        address = {reply.string(), static_cast<std::uint16_t>(reply.int16())};
      });
    });
    if (quorum.voters.empty()) throw Malformed("it lists no voter");
    return quorum;
  });
}

void add_raft_voter(Connection& connection, int id, const std::string& directory_id,
                    const ListenerAddresses& listeners) {
  Writer request;
  request.null();  // the cluster id
  request.int32(work_time_ms(connection)).int32(id).raw(uuid_from_text(directory_id));
  request.each(listeners, [&](const auto& listener) {
    request.string(listener.first).string(listener.second.host).int16(listener.second.port);
  });
  change_cluster(connection, add_voter_api, request);
}

void remove_raft_voter(Connection& connection, int id, const std::string& directory_id) {
  change_cluster(connection, remove_voter_api, Writer().null().int32(id).raw(uuid_from_text(directory_id)));
}

void unregister_broker(Connection& connection, int id) {
  change_cluster(connection, unregister_broker_api, Writer().int32(id), ErrorCode::broker_id_not_registered);
}

void update_features(Connection& connection, const std::map<std::string, std::int16_t>& levels) {
  constexpr int upgrade = 1;
  Writer request;
  request.int32(work_time_ms(connection))
      .each(levels, [&](const auto& level) { request.string(level.first).int16(level.second).int8(upgrade); })
      .int8(false);  // validate only
  change_cluster(connection, update_features_api, request);
}

}  // namespace herald::kafka
