#pragma once

#include "base/json.h"
#include "cluster/objects.h"

template <>
struct nlohmann::adl_serializer<herald::cluster::Moment> {
  static void to_json(json& value, herald::cluster::Moment moment) {
    value = moment.time_since_epoch().count();
  }
  static void from_json(const json& value, herald::cluster::Moment& moment) {
    moment = herald::cluster::Moment(std::chrono::seconds(value.get<std::int64_t>()));
  }
};
