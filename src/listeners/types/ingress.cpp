#include "listeners/listener_type.h"

namespace herald::listeners {

// The host is always the spec's: the controller tells brokers apart by the name in the TLS handshake.
Location locate_ingress(const Entry& entry) {
  return {.port = 443, .source = "Ingress/" + entry.name(), .waiting = "the spec gives it no host name"};
}

}  // namespace herald::listeners
