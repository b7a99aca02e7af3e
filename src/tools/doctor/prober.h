#pragma once

#include <optional>
#include <vector>

#include "kafka/stream.h"
#include "tools/doctor/examination.h"

namespace herald::doctor {

// Everything that is asked of one address, within one time-out.
class Prober {
 public:
  Prober(const kafka::Address& address, std::optional<int> id, const kafka::Settings& settings);

  struct Visit {
    kafka::Connection connection;
    std::vector<kafka::Node> brokers;
  };
  // Goes as far as the metadata, or finds out why it cannot.
  std::optional<Visit> visit();
  // Finds out which broker answers, and whether it is always the same one.
  void identify(Visit& visit);

  const Probe& result() const { return probe_; }

 private:
  kafka::Connection open(const kafka::Settings& settings, Step& step) const;
  kafka::Connection& in_time(kafka::Connection& connection) const;
  std::optional<kafka::FailureKind> outcome_with(const std::optional<kafka::Tls>& tls) const;
  void look_closer(bool greeted);

  const kafka::Settings& settings_;
  kafka::Clock::time_point deadline_;
  Probe probe_;
};

}  // namespace herald::doctor
