#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "kafka/settings.h"

namespace herald::kube {
class Client;
}

// What doctor and forward share: a KafkaCluster's listener as a client sees it.
namespace herald::client {

struct Listener {
  struct Broker {
    int id = -1;
    std::string pod;
    std::optional<kafka::Address> address;  // the running one, or else the wanted one
  };

  std::string name;
  std::string where;  // for messages
  std::string type;
  int port = 0;  // in the pod
  bool tls = false;
  bool sasl = false;
  std::string mechanism;
  std::vector<kafka::Address> bootstrap;  // empty until the listener is published
  std::string waiting_for;
  std::vector<Broker> brokers;
};

struct ListenerChoice {
  std::string cluster;
  std::string name;                // empty: choose by type
  std::vector<std::string> types;  // in order of preference; failing all of them, the first listener
};

// These throw Error.
Listener choose_listener(const nlohmann::json& cluster, const ListenerChoice& choice);
Listener read_listener(const kube::Client& kubernetes, const ListenerChoice& choice);

// Where a user's settings leave TLS or its authorities out, takes them from the listener and its cluster.
void complete_tls(kafka::Settings& settings, const Listener& listener, const kube::Client& kubernetes,
                  const std::string& cluster);

}  // namespace herald::client
