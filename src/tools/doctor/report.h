#pragma once

#include <string>

#include "tools/doctor/diagnosis.h"

namespace herald::doctor {

// A row per address, then one cause and one fix, then the warnings.
std::string text_report(const Diagnosis& diagnosis);
std::string json_report(const Diagnosis& diagnosis);

}  // namespace herald::doctor
