#pragma once

#include <string>
#include <vector>

#include "kafka/connection.h"

namespace herald::kafka {

// Connection's constructor calls this.
void log_in(Connection& connection, const Sasl& sasl);

// The mechanisms that a listener offers; none if it does not use SASL. Uses up a connection made without
// SASL.
std::vector<std::string> sasl_mechanisms(Connection& connection);

}  // namespace herald::kafka
