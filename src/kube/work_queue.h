#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <utility>

namespace herald::kube {

// Keys that need work, first come first served. A key waits at most once, and is with at most one worker;
// if it is added meanwhile it runs again. Thread-safe.
//
//   while (const auto key = queue.take()) {
//     if (work(*key)) queue.forget(*key); else queue.retry(*key);
//     queue.done(*key);
//   }
class WorkQueue {
 public:
  using Clock = std::chrono::steady_clock;

  explicit WorkQueue(Clock::duration first_retry = std::chrono::milliseconds(20),
                     Clock::duration longest_retry = std::chrono::seconds(30))
      : first_retry_(first_retry), longest_retry_(longest_retry) {}

  void add(const std::string& key);
  // Of several delayed adds, the earliest wins.
  void add_after(const std::string& key, Clock::duration delay);
  // Adds after a delay that doubles with each call until forget(). Returns the delay.
  Clock::duration retry(const std::string& key);
  void forget(const std::string& key);

  // Waits for a key, which is the caller's until done(). Empty after shut_down().
  std::optional<std::string> take();
  void done(const std::string& key);
  void shut_down();

  // Keys that are due and wait for a worker.
  std::size_t depth() const;

 private:
  void enqueue(const std::string& key);

  const Clock::duration first_retry_;
  const Clock::duration longest_retry_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::set<std::string> wanted_;
  std::set<std::string> running_;
  std::deque<std::string> ready_;  // wanted and not running
  std::map<std::string, Clock::time_point> due_;
  std::set<std::pair<Clock::time_point, std::string>> calendar_;  // due_, by time
  std::map<std::string, Clock::duration> last_retry_;
  bool shut_down_ = false;
};

}  // namespace herald::kube
