#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "kafka/metadata.h"

namespace herald::doctor {

enum class Step { dns, tcp, tls, kafka, done };

// What happened on the way to one address.
struct Probe {
  kafka::Address address;
  std::optional<int> id;  // of the broker that advertises it; none for a bootstrap address

  Step reached = Step::dns;  // the step that failed, or `done`
  std::vector<std::string> ips;
  std::optional<kafka::FailureKind> failure;
  std::string detail;
  std::vector<std::string> mechanisms;  // set when the listener wanted a login and the settings have none
  bool tls = false;                     // in the settings

  std::string cluster_id;
  std::set<int> answered_as;     // over several connections
  std::string identity_unknown;  // why `answered_as` is empty
  // What the broker that answered calls itself on the listener that was reached.
  std::optional<kafka::Address> own_address;
};

// In `answered_as`: not the broker that was asked for, and it did not say which.
inline constexpr int another_broker = -1;

struct Examination {
  std::string protocol;
  std::vector<Probe> bootstrap;
  std::optional<std::size_t> entry;  // the bootstrap address whose metadata was used
  std::vector<Probe> brokers;        // by id
  // Brokers that the metadata's list leaves out, although they run, or although they hold replicas.
  std::set<int> running_unlisted;
  std::set<int> absent;
  std::string survey_failure;  // why those two may be incomplete
};

// Does what a client does, and changes nothing. Every address gets `settings.timeout` in all, and they are
// tried together: the brokers as soon as any bootstrap address has answered.
Examination examine(const std::vector<kafka::Address>& bootstrap, const kafka::Settings& settings);

// Fills in `running_unlisted` and `absent`.
void note_unlisted(const kafka::Metadata& metadata, Examination& examination);

}  // namespace herald::doctor
