#include <fmt/core.h>

#include <algorithm>

#include "cluster/steps/metadata_version.h"
#include "cluster/steps/next_step.h"
#include "listeners/node_settings.h"

namespace herald::cluster {

// Any write to it, even of the same value, makes Kafka forget its eligible leaders.
Verdict keep_min_in_sync(const Situation& situation, Record& record) {
  if (require_cluster_view(situation, {})) return {};
  const std::string wanted = listeners::min_in_sync(situation.spec, record.replication_factor);
  if (situation.view->cluster->min_in_sync == wanted) return {};
  return {.step = SetMinInSync{wanted}};
}

Verdict keep_metadata_version(const Situation& situation, Record& /*record*/) {
  const std::string& version = situation.spec.metadata_version;
  const auto settled = [](const Member& member) { return member.ready() && member.outdated.empty(); };
  if (version.empty() || require_cluster_view(situation, {}) ||
      !std::ranges::all_of(situation.members, settled))
    return {};
  const ClusterView& cluster = *situation.view->cluster;
  int level = metadata_level(version);
  // A release may name versions that it does not offer yet.
  if (metadata_version_name(cluster.highest_metadata_level).starts_with(version + "-"))
    level = cluster.highest_metadata_level;
  if (level == cluster.metadata_level) return {};
  if (level > cluster.metadata_level) return {.step = RaiseMetadataVersion{level}};
  return blocked_by("MetadataVersionHeld",
                    fmt::format("spec.metadataVersion: {} is {}; set it to {} or later", version,
                                level == 0 ? "unknown" : "lower than the cluster's, and Kafka cannot go back",
                                metadata_version_name(cluster.metadata_level)));
}

}  // namespace herald::cluster
