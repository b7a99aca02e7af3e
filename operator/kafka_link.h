#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <mutex>

#include "cluster/survey_request.h"
#include "cluster/world.h"

namespace herald::controller {

// One cluster's dealings with its Kafka, one at a time and each on a thread of its own, so that a Kafka that
// hangs delays no pass, not even its own.
class KafkaLink : public std::enable_shared_from_this<KafkaLink> {
 public:
  using Clock = std::chrono::steady_clock;

  // `on_news` is called when a survey ends.
  explicit KafkaLink(std::function<void()> on_news) : on_news_(std::move(on_news)) {}

  // Gives the world the latest view, and what became of the steps.
  void inform(cluster::World& world) const;
  // The record now holds what inform() said was done.
  void acknowledge();

  // Carries out the step, if there is one, and then surveys. Does nothing while the last is under way.
  void start(std::optional<cluster::Step> step, cluster::SurveyRequest request,
             std::function<void()> on_done = {});
  // The view was acted on otherwise, and is good for no other step.
  void spend_view();
  void note_failure(const cluster::Step& step, const std::string& message, Clock::duration for_how_long);

  // Until a survey is due that is wanted this often. Slow ones are spaced out further.
  Clock::duration until_due(Clock::duration interval) const;

 private:
  void run(const std::optional<cluster::Step>& step, const cluster::SurveyRequest& request,
           const std::function<void()>& on_done);

  const std::function<void()> on_news_;
  mutable std::mutex mutex_;
  bool busy_ = false;
  bool spent_ = false;
  std::shared_ptr<const cluster::View> view_;
  Clock::time_point ended_;
  Clock::duration took_{};
  std::optional<cluster::Step> done_;
  std::map<std::size_t, std::pair<std::string, Clock::time_point>> failures_;  // each until when
};

}  // namespace herald::controller
