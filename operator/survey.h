#pragma once

#include "cluster/survey_request.h"
#include "kafka/connection.h"

namespace herald::controller {

// Asks Kafka. What does not answer is missing from the view.
cluster::View survey(const cluster::SurveyRequest& request);

// What a restart or a drain is judged by.
cluster::PartitionsView survey_partitions(kafka::Connection& broker);

// Dials an advertised address as a client would, as far as that needs no credentials.
cluster::Reachability try_address(const cluster::SurveyRequest::Probe& probe);

}  // namespace herald::controller
