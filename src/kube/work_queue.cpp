#include "kube/work_queue.h"

#include <algorithm>

namespace herald::kube {

void WorkQueue::enqueue(const std::string& key) {
  if (!wanted_.insert(key).second || running_.contains(key)) return;
  ready_.push_back(key);
  changed_.notify_one();
}

void WorkQueue::add(const std::string& key) {
  const std::lock_guard lock(mutex_);
  enqueue(key);
}

void WorkQueue::add_after(const std::string& key, Clock::duration delay) {
  const std::lock_guard lock(mutex_);
  // Longer delays could overflow the clock.
  const auto due = Clock::now() + std::min<Clock::duration>(delay, std::chrono::years(100));
  if (const auto earlier = due_.find(key); earlier != due_.end()) {
    if (earlier->second <= due) return;
    calendar_.erase({earlier->second, key});
  }
  due_[key] = due;
  calendar_.emplace(due, key);
  changed_.notify_all();
}

WorkQueue::Clock::duration WorkQueue::retry(const std::string& key) {
  std::unique_lock lock(mutex_);
  auto& last = last_retry_[key];
  const auto delay = last = std::min(std::max(last * 2, first_retry_), longest_retry_);
  lock.unlock();
  add_after(key, delay);
  return delay;
}

void WorkQueue::forget(const std::string& key) {
  const std::lock_guard lock(mutex_);
  last_retry_.erase(key);
}

std::optional<std::string> WorkQueue::take() {
  std::unique_lock lock(mutex_);
  while (!shut_down_) {
    // One at a time, so that news never waits behind many routine checks.
    while (ready_.empty() && !calendar_.empty() && calendar_.begin()->first <= Clock::now()) {
      const std::string key = calendar_.extract(calendar_.begin()).value().second;
      due_.erase(key);
      enqueue(key);
    }
    if (!ready_.empty()) {
      std::string key = std::move(ready_.front());
      ready_.pop_front();
      running_.insert(wanted_.extract(key));
      return key;
    }
    if (calendar_.empty()) {
      changed_.wait(lock);
    } else {
      // A copy: the entry may go while we wait.
      const Clock::time_point next = calendar_.begin()->first;
      changed_.wait_until(lock, next);
    }
  }
  return std::nullopt;
}

void WorkQueue::done(const std::string& key) {
  const std::lock_guard lock(mutex_);
  if (running_.erase(key) > 0 && wanted_.erase(key) > 0) enqueue(key);
}

void WorkQueue::shut_down() {
  const std::lock_guard lock(mutex_);
  shut_down_ = true;
  changed_.notify_all();
}

std::size_t WorkQueue::depth() const {
  const std::lock_guard lock(mutex_);
  return ready_.size();
}

}  // namespace herald::kube
