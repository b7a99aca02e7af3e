#include "kube/events.h"

#include <spdlog/spdlog.h>

#include <condition_variable>
#include <deque>
#include <mutex>
#include <set>
#include <thread>

#include "kube/identity.h"
#include "kube/timestamp.h"

namespace herald::kube {
namespace {

// At most `limit` bytes of valid UTF-8.
std::string cut_text(const std::string& text, std::size_t limit) {
  // Mended first, since a replacement character is longer than the byte that it replaces.
  std::string valid = Json::parse(dump(Json(text.substr(0, limit + 4)))).get<std::string>();
  if (valid.size() <= limit) return valid;
  while (limit > 0 && (valid[limit] & 0xC0) == 0x80) --limit;
  return valid.substr(0, limit);
}

Json event_object(const Event& event, const std::string& controller) {
  const ObjectReference& subject = event.regarding;
  std::string prefix = subject.name.substr(0, 200);
  prefix.erase(prefix.find_last_not_of(".-") + 1);
  Json object = {{"eventTime", micro_time(std::chrono::system_clock::now())},
                 {"reportingController", controller},
                 {"reportingInstance", host_name()},
                 {"type", event.warning ? "Warning" : "Normal"},
                 {"reason", cut_text(event.reason, 128)},
                 {"action", cut_text(event.reason, 128)},
                 {"note", cut_text(event.note, 1024)}};
  // Named here, so that a request that is sent twice makes one Event.
  object["metadata"] = {{"name", prefix + "." + random_suffix()},
                        {"namespace", subject.namespace_name.empty() ? "default" : subject.namespace_name}};
  object["regarding"] = {{"apiVersion", subject.api_version},
                         {"kind", subject.kind},
                         {"namespace", subject.namespace_name},
                         {"name", subject.name},
                         {"uid", subject.uid}};
  return object;
}

}  // namespace

class EventRecorder::Sender {
 public:
  Sender(const Client& client, std::string controller)
      : client_(client.with_timeout(std::chrono::seconds(5))), controller_(std::move(controller)) {}

  ~Sender() {
    const std::lock_guard lock(mutex_);
    give_up_ = Clock::now() + std::chrono::seconds(2);
  }

  void record(Event event) {
    const auto& subject = event.regarding;
    const std::size_t digest =
        std::hash<std::string>()(dump({subject.kind, subject.namespace_name, subject.name, subject.uid,
                                       event.warning, event.reason, event.note}));
    const std::lock_guard lock(mutex_);
    while (!history_.empty() &&
           (history_.size() > 4096 || history_.front().first + std::chrono::minutes(10) < Clock::now())) {
      recent_.erase(history_.front().second);
      history_.pop_front();
    }
    if (waiting_.size() >= 256 || !recent_.insert(digest).second) return;
    history_.emplace_back(Clock::now(), digest);
    waiting_.push_back(std::move(event));
    changed_.notify_one();
  }

 private:
  using Clock = std::chrono::steady_clock;

  void run(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [this] { return !waiting_.empty(); }) && Clock::now() < give_up_) {
      const Event event = std::move(waiting_.front());
      waiting_.pop_front();
      lock.unlock();
      try {
        client_.create(resources::events, event_object(event, controller_));
      } catch (const std::exception& error) {
        spdlog::warn("cannot record the Event {}: {}", event.reason, error.what());
      }
      lock.lock();
    }
  }

  const Client client_;
  const std::string controller_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Event> waiting_;
  std::set<std::size_t> recent_;
  std::deque<std::pair<Clock::time_point, std::size_t>> history_;  // recent_, oldest first
  Clock::time_point give_up_ = Clock::time_point::max();
  std::jthread thread_{[this](const std::stop_token& stop) { run(stop); }};
};

EventRecorder::EventRecorder(const Client& client, std::string controller)
    : sender_(std::make_unique<Sender>(client, std::move(controller))) {}

EventRecorder::~EventRecorder() = default;

void EventRecorder::record(Event event) { sender_->record(std::move(event)); }

}  // namespace herald::kube
