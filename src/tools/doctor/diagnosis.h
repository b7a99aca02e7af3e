#pragma once

#include <string>
#include <vector>

#include "tools/doctor/examination.h"

namespace herald::doctor {

struct Finding {
  std::string code;  // stable, for scripts; docs/doctor.md lists them
  std::string cause;
  std::string fix;
  std::vector<int> brokers;
};

struct Row {
  std::optional<int> id;
  std::string address;  // empty for a broker that is not listed
  std::string code;     // "ok", or a finding's
  std::string detail;
};

struct Diagnosis {
  std::vector<Row> rows;        // bootstrap addresses, then brokers
  std::vector<Finding> faults;  // one per code; the one to mend first comes first
  std::vector<Finding> warnings;
};

// Pure. All text is safe to print.
Diagnosis diagnose(const Examination& examination);

}  // namespace herald::doctor
