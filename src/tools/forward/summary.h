#pragma once

#include <string>
#include <vector>

#include "kafka/settings.h"

namespace herald::forward {

// What is printed once the ports are open. It holds no secret.
struct Summary {
  struct Broker {
    int id = -1;
    kafka::Address local;
    kafka::Address advertised;
  };

  kafka::Address bootstrap;
  std::vector<Broker> brokers;  // empty if they could not be listed without the client's login
  bool tls = false;             // the client's own, through a tunnel
  std::string authorities;
  bool sasl = false;
  std::string mechanism;
};

std::string text_summary(const Summary& summary);
// One line.
std::string json_summary(const Summary& summary);

}  // namespace herald::forward
