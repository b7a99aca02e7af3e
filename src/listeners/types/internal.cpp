#include "listeners/listener_type.h"
#include "listeners/names.h"

namespace herald::listeners {

Location locate_cluster_ip(const Entry& entry);

Location locate_internal(const Entry& entry) {
  if (!entry.broker_id) return locate_cluster_ip(entry);
  return {
      .host = pod_host(entry.spec, *entry.broker_id, entry.facts.cluster_domain, entry.facts.pod_subdomain),
      .port = entry.listener.port,
      .source = "Pod/" + pod_name(entry.spec, *entry.broker_id)};
}

}  // namespace herald::listeners
