#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "cluster/decide.h"

namespace herald::controller {

// Thread-safe. Clusters are known by "namespace/name".
class Metrics {
 public:
  Metrics();
  ~Metrics();

  void observe(const std::string& key, const Json& status, const cluster::Decision& decision);
  void count_pass(const std::string& key, std::chrono::duration<double> took, bool failed);
  void forget(const std::string& key);

  // In Prometheus' text format.
  std::string text() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace herald::controller
