#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <string>
#include <thread>

#include "kube/client.h"

namespace herald::kube {

// Competes for a Lease, on a thread of its own, until destroyed. There is no fencing: a leader that is frozen
// can act after its term, so exit on loss, and stop the workers before destroying this, which releases the
// Lease.
class LeaderElection {
 public:
  struct Options {
    std::string namespace_name;
    std::string name;
    std::string identity;  // by default the host name and a random suffix
    // Each is called at most once, on the election's thread, and must not block. After a loss it stops
    // competing.
    std::function<void()> on_elected;
    std::function<void()> on_lost;
    std::chrono::seconds duration{15};
    std::chrono::milliseconds renew_deadline{10'000};
    std::chrono::milliseconds retry{2000};
  };

  // Throws Error unless duration > renew_deadline > 1.2 * retry.
  LeaderElection(const Client& client, Options options);
  ~LeaderElection();

  bool leading() const { return leading_; }

 private:
  std::atomic<bool> leading_ = false;
  std::jthread thread_;
};

}  // namespace herald::kube
