#include "kube/leader.h"

#include <spdlog/spdlog.h>

#include <condition_variable>
#include <mutex>

#include "kube/identity.h"
#include "kube/timestamp.h"

namespace herald::kube {
namespace {

class Candidate {
 public:
  using Clock = std::chrono::steady_clock;

  Candidate(Client client, LeaderElection::Options options)
      : client_(std::move(client)), options_(std::move(options)) {}

  void run(const std::stop_token& stop, std::atomic<bool>& leading) {
    while (!claim(Clock::now() + options_.renew_deadline)) {
      if (!pause(stop, Clock::time_point::max())) return;
    }
    leading = true;
    if (options_.on_elected) options_.on_elected();
    while (pause(stop, renewed_ + options_.renew_deadline)) {
      const auto deadline = renewed_ + options_.renew_deadline;
      if (Clock::now() < deadline && (claim(deadline) || held_by_us())) continue;
      leading = false;
      if (options_.on_lost) options_.on_lost();
      return;
    }
    leading = false;
    release();
  }

 private:
  // Returns false when told to stop.
  bool pause(const std::stop_token& stop, Clock::time_point latest) const {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    const Clock::time_point until = std::min<Clock::time_point>(Clock::now() + options_.retry, latest);
    std::condition_variable_any().wait_until(lock, stop, until, [] { return false; });
    return !stop.stop_requested();
  }

  bool held_by_us() const { return at(lease_, "spec", "holderIdentity") == options_.identity; }

  Client client_until(Clock::time_point deadline) const {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
    return client_.with_timeout(std::min(left, options_.renew_deadline / 2));
  }

  // Acquires or renews.
  bool claim(Clock::time_point deadline) {
    try {
      // While we lead, the copy from our last write saves a read.
      if (!std::exchange(current_, false)) read(deadline);
      const std::string holder = text_at(lease_, "spec", "holderIdentity");
      // Measured on our own clock, from when we last saw it change.
      const std::chrono::seconds term(value_at<int>(lease_, "spec", "leaseDurationSeconds"));
      if (!holder.empty() && !held_by_us() && Clock::now() < changed_ + term) return false;
      write(deadline);
      return true;
    } catch (const std::exception& error) {
      spdlog::warn("cannot claim Lease {}: {}", options_.name, error.what());
      return false;
    }
  }

  void read(Clock::time_point deadline) {
    const auto lease = client_until(deadline).get(resources::leases, options_.namespace_name, options_.name);
    if (!lease) {
      // The term of one that was deleted still runs, so its spec is kept.
      lease_["metadata"] = {{"namespace", options_.namespace_name}, {"name", options_.name}};
      return;
    }
    if (at(*lease, "spec") != at(lease_, "spec")) changed_ = Clock::now();
    lease_ = *lease;
  }

  void write(Clock::time_point deadline) {
    const auto started = Clock::now();
    const bool exists = !at(lease_, "metadata", "resourceVersion").is_null();
    Json lease = lease_;
    Json& spec = lease["spec"];
    spec["renewTime"] = micro_time(std::chrono::system_clock::now());
    spec["leaseDurationSeconds"] = options_.duration.count();
    if (!held_by_us()) {
      spec["holderIdentity"] = options_.identity;
      spec["acquireTime"] = at(spec, "renewTime");
      spec["leaseTransitions"] = exists ? value_at<int>(lease_, "spec", "leaseTransitions") + 1 : 0;
    }
    const Client client = client_until(deadline);
    lease_ = exists ? client.update(resources::leases, lease) : client.create(resources::leases, lease);
    current_ = true;
    renewed_ = started;
  }

  void release() {
    try {
      const auto deadline = Clock::now() + options_.renew_deadline / 2;
      if (!current_) read(deadline);
      if (!held_by_us()) return;
      lease_["spec"]["holderIdentity"] = "";
      client_until(deadline).update(resources::leases, lease_);
    } catch (const std::exception& error) {
      spdlog::warn("cannot release Lease {}: {}", options_.name, error.what());
    }
  }

  const Client client_;
  const LeaderElection::Options options_;
  Json lease_;            // as last seen
  bool current_ = false;  // our last call wrote it
  Clock::time_point changed_;
  Clock::time_point renewed_;
};

}  // namespace

LeaderElection::LeaderElection(const Client& client, Options options) {
  if (options.duration <= options.renew_deadline || options.renew_deadline * 5 <= options.retry * 6) {
    throw Error(
        {"leader election", "its timings are inconsistent", "keep duration > renew deadline > 1.2 x retry"});
  }
  if (options.identity.empty()) options.identity = host_name() + "_" + random_suffix();
  thread_ = std::jthread([this, candidate = Candidate(client, std::move(options))](
                             const std::stop_token& stop) mutable { candidate.run(stop, leading_); });
}

LeaderElection::~LeaderElection() = default;

}  // namespace herald::kube
