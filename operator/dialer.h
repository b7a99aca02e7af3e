#pragma once

#include <optional>

#include "cluster/survey_request.h"
#include "kafka/connection.h"
#include "kafka/quorum.h"

namespace herald::controller {

// Connections to one cluster's nodes, over the internal listeners or the user's admin listener. All throw
// where none can be had.
class Dialer {
 public:
  explicit Dialer(const cluster::SurveyRequest& request) : request_(request) {}

  kafka::Connection broker(int id) const;
  // A ready one if there is any, and not the one that is being judged if there is another.
  std::pair<int, kafka::Connection> any_broker() const;
  std::pair<kafka::Quorum, kafka::Connection> active_controller() const;

 private:
  kafka::Connection dial(const cluster::SurveyRequest::Target& target, int port) const;

  const cluster::SurveyRequest& request_;
};

}  // namespace herald::controller
