#pragma once

#include "tools/plan/forecast.h"

namespace herald::plan {

std::string as_text(const Forecast& forecast);
std::string as_json(const Forecast& forecast);

}  // namespace herald::plan
