#include "cluster/record.h"

#include <fmt/core.h>

#include "cluster/moment_json.h"

namespace herald::kafka {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Acl, type, name, pattern, principal, host, operation,
                                                permission)
}

namespace herald::cluster {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Move, topic, partition, from, to)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ActiveListener, published, bootstrap)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Turn, id, pod_uid, reachable)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Record, cluster_id, salt, cluster_uid, created, combined,
                                                replication_factor, image, accepted_spec, restart_request,
                                                initial_controllers, founding_claims, brokers, controllers,
                                                joined, listeners, node_ports, turn, cordoned, moves,
                                                stopped_from, users, acls)

std::string write_record(const Record& record) {
  Json json = record;
  json["version"] = Record::format_version;
  return dump(json);
}

Record read_record(const std::string& text) {
  const Json json = Json::parse(text);
  if (const int version = value_at<int>(json, "version"); version != Record::format_version) {
    throw Error({"",
                 fmt::format("it has version {}, and this Herald reads {}", version, Record::format_version),
                 ""});
  }
  return json.get<Record>();
}

}  // namespace herald::cluster
