#include "listeners/listener_type.h"

namespace herald::listeners {

Location locate_localhost(const Entry& entry) {
  return {.host = "localhost", .port = entry.outside_port(), .source = "spec"};
}

}  // namespace herald::listeners
