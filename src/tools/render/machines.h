#pragma once

#include <string>
#include <vector>

#include "base/error.h"
#include "tools/render/render.h"

// The same listeners for Kafka on machines outside Kubernetes.
namespace herald::render {

struct Machines {
  Strings brokers;      // the Nth is broker N, whatever brokers.replicas says
  Strings controllers;  // if there are none, the first brokers also vote
  std::string bastion;  // as ssh takes it
  std::string certificate_directory = "/etc/kafka/certs";
  bool plaintext_internal = false;  // replication and the quorum, without mutual TLS
};

// What in a valid spec cannot work on these machines. Throws Error for a fault in `machines` itself.
std::vector<Problem> check_for_machines(const listeners::Spec& spec, const Machines& machines);

// Of a spec that passed that check.
Rendering render_machines(const listeners::Spec& spec, const Machines& machines);

}  // namespace herald::render
