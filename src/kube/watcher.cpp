#include "kube/watcher.h"

#include <spdlog/spdlog.h>

#include <mutex>
#include <random>

#include "kube/json_stream.h"
#include "kube/session.h"

namespace herald::kube {

// Alternates between listing and watching. Every step runs on the transport's thread.
class Watcher::Loop : public std::enable_shared_from_this<Loop> {
 public:
  Loop(std::shared_ptr<Session> session, Resource resource, Query query, WatchHandlers handlers,
       const WatchTimings& timings)
      : session_(std::move(session)),
        resource_(std::move(resource)),
        query_(std::move(query)),
        handlers_(std::move(handlers)),
        timings_(timings),
        first_page_(page_request(resource_, query_, "")) {}

  void list_after(std::chrono::milliseconds delay) {
    Transport::after(delay, step([this] {
                       watching_ = false;
                       handlers_.listing();
                       send(first_page_);
                     }));
  }

  void stop() {
    const std::lock_guard lock(mutex_);
    stopped_ = true;
    if (cancel_) cancel_();
  }

 private:
  using Clock = std::chrono::steady_clock;

  // A callback that does nothing once the watcher is destroyed.
  template <typename... Arguments, typename Body>
  std::function<void(Arguments...)> step(Body body) {
    return [weak = weak_from_this(), body](Arguments... arguments) {
      const auto self = weak.lock();
      if (!self) return;
      const std::lock_guard lock(self->mutex_);
      if (!self->stopped_) body(arguments...);
    };
  }

  void send(const Request& request) {
    request_ = request;
    started_ = Clock::now();
    progressed_ = false;
    error_event_.reset();
    if (watching_) {
      splitter_.emplace(JsonSplitter::Shape::events, [this](const Json& event) { take_event(event); });
    } else {
      splitter_.emplace(JsonSplitter::Shape::list, handlers_.changed);
    }
    try {
      cancel_ = session_->stream(
          request, step<std::string_view>([this](std::string_view bytes) { take_bytes(bytes); }),
          step<const Response&>([this](const Response& response) { finish(response); }));
    } catch (const std::exception& error) {
      fail({.body = error.what()});
    }
  }

  void take_bytes(std::string_view bytes) {
    if (watching_) recover();
    splitter_->feed(bytes);
  }

  void take_event(const Json& event) {
    const std::string type = text_at(event, "type");
    const Json& object = at(event, "object");
    if (type == "ERROR") {
      error_event_ = Response{std::max(value_at<int>(object, "code"), 400), dump(object)};
      return;
    }
    if (type == "ADDED" || type == "MODIFIED") handlers_.changed(object);
    if (type == "DELETED") handlers_.deleted(object);
    version_ = text_at(object, "metadata", "resourceVersion");
    progressed_ = true;
  }

  void finish(const Response& response) {
    try {
      watching_ ? finish_watch(error_event_.value_or(response)) : finish_page(response);
    } catch (const std::exception& error) {
      fail({.body = error.what()});
    }
  }

  void finish_page(const Response& response) {
    if (response.status == 404) {
      recover();
      handlers_.listed("", false);
      return list_after(timings_.unserved_retry);
    }
    if (!response.ok()) return fail(response);
    const Json envelope = splitter_->envelope();
    if (const std::string token = text_at(envelope, "metadata", "continue"); !token.empty()) {
      return send(page_request(resource_, query_, token));
    }
    version_ = text_at(envelope, "metadata", "resourceVersion");
    if (version_.empty()) return fail({.body = "the API server's list has no resourceVersion"});
    if (!failed_in_watch_) recover();
    handlers_.listed(version_, true);
    watch();
  }

  void watch() {
    watching_ = true;
    send(watch_request(resource_, query_, version_, jittered(timings_.renewal)));
  }

  void finish_watch(const Response& response) {
    const bool lasted = progressed_ || Clock::now() - started_ >= std::chrono::seconds(1);
    if (lasted) retry_ = {};
    if (!response.ok()) return fail(response);
    lasted ? watch() : retry({});
  }

  // Any failure leads to a new list: the server that comes back may have a different history.
  void fail(const Response& response) {
    const bool routine = response.status == 410 || response.status == 404;
    const ApiError error = error_of(request_, response);
    if (!routine && failure_ != error.what()) {
      failure_ = error.what();
      failed_in_watch_ = watching_;
      spdlog::warn("cannot follow {}, and will keep trying: {}", resource_.plural, failure_);
      handlers_.failed(&error);
    }
    retry(response.retry_after);
  }

  void retry(std::chrono::seconds at_least) {
    retry_ = std::min(std::max(retry_ * 2, timings_.first_retry), timings_.longest_retry);
    list_after(std::max<std::chrono::milliseconds>(jittered(retry_ / 2),
                                                   std::min(at_least, std::chrono::seconds(30))));
  }

  void recover() {
    if (std::exchange(failure_, {}).empty()) return;
    spdlog::info("following {} again", resource_.plural);
    handlers_.failed(nullptr);
  }

  // One to two times as long, so that watchers do not all come back at once.
  template <typename Duration>
  static Duration jittered(Duration least) {
    static std::minstd_rand generator{std::random_device()()};
    return least +
           Duration(std::uniform_int_distribution<typename Duration::rep>(0, least.count())(generator));
  }

  const std::shared_ptr<Session> session_;
  const Resource resource_;
  const Query query_;
  const WatchHandlers handlers_;
  const WatchTimings timings_;
  const Request first_page_;

  std::mutex mutex_;  // held during each step
  bool stopped_ = false;
  bool watching_ = false;
  std::string version_;
  std::chrono::milliseconds retry_{0};
  std::string failure_;  // as last reported
  bool failed_in_watch_ = false;

  // Of the request in flight.
  Request request_;
  Transport::Cancel cancel_;
  Clock::time_point started_;
  std::optional<JsonSplitter> splitter_;
  std::optional<Response> error_event_;
  bool progressed_ = false;
};

Watcher::Watcher(const Client& client, Resource resource, Query query, WatchHandlers handlers,
                 const WatchTimings& timings)
    : loop_(std::make_shared<Loop>(client.session(), std::move(resource), std::move(query),
                                   std::move(handlers), timings)) {
  loop_->list_after({});
}

Watcher::~Watcher() { loop_->stop(); }

}  // namespace herald::kube
