#pragma once

#include "tools/doctor/diagnosis.h"

namespace herald::doctor {

// "Broker 1 advertises a:9092" or "The bootstrap address is a:9092", to start a cause with.
std::string subject_of(const Probe& probe);

// Why a probe that failed did so, and what to do about it. `entry` is the bootstrap address that led to it.
Finding explain_failure(const Probe& probe, const Probe* entry);

}  // namespace herald::doctor
