#include "operator/kafka_link.h"

#include <spdlog/spdlog.h>

#include <thread>

#include "operator/kafka_steps.h"
#include "operator/survey.h"

namespace herald::controller {

using namespace std::chrono_literals;

void KafkaLink::inform(cluster::World& world) const {
  const std::lock_guard lock(mutex_);
  const auto now = Clock::now();
  world.view = view_;
  world.view_is_recent = view_ && !busy_ && !spent_ && now < ended_ + 2s;
  world.done = done_;
  for (const auto& [kind, failure] : failures_) {
    if (now < failure.second) world.failures[kind] = failure.first;
  }
}

void KafkaLink::acknowledge() {
  const std::lock_guard lock(mutex_);
  done_.reset();
}

void KafkaLink::spend_view() {
  const std::lock_guard lock(mutex_);
  spent_ = true;
}

void KafkaLink::note_failure(const cluster::Step& step, const std::string& message,
                             Clock::duration for_how_long) {
  const std::lock_guard lock(mutex_);
  failures_[step.index()] = {message, Clock::now() + for_how_long};
}

KafkaLink::Clock::duration KafkaLink::until_due(Clock::duration interval) const {
  const std::lock_guard lock(mutex_);
  if (busy_) return interval;
  return ended_ + std::max(interval, std::min<Clock::duration>(took_ * 2, 10s)) - Clock::now();
}

void KafkaLink::start(std::optional<cluster::Step> step, cluster::SurveyRequest request,
                      std::function<void()> on_done) {
  const std::lock_guard lock(mutex_);
  if (std::exchange(busy_, true)) return;
  std::thread(&KafkaLink::run, shared_from_this(), std::move(step), std::move(request), std::move(on_done))
      .detach();
}

void KafkaLink::run(const std::optional<cluster::Step>& step, const cluster::SurveyRequest& request,
                    const std::function<void()>& on_done) {
  bool done = false;
  try {
    if (step) {
      carry_out(*step, Dialer(request));
      on_done();
      done = true;
      // Brokers learn of it from the metadata log. Asking too soon would only repeat the step.
      std::this_thread::sleep_for(100ms);
    }
  } catch (const std::exception& error) {
    spdlog::warn("{} failed: {}", describe(*step).message, error.what());
    note_failure(*step, error.what(), 3s);
  }
  const auto began = Clock::now();
  auto view = std::make_shared<const cluster::View>(survey(request));
  {
    const std::lock_guard lock(mutex_);
    view_ = std::move(view);
    ended_ = Clock::now();
    took_ = ended_ - began;
    busy_ = spent_ = false;
    if (done) done_ = step;
  }
  on_news_();
}

}  // namespace herald::controller
