#include "listeners/listener_type.h"
#include "listeners/names.h"

namespace herald::listeners {

Location locate_cluster_ip(const Entry& entry) {
  return {.host = service_host(entry.spec, entry.name(), entry.facts.cluster_domain),
          .port = entry.outside_port(),
          .source = "Service/" + entry.name()};
}

}  // namespace herald::listeners
