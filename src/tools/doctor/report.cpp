#include "tools/doctor/report.h"

#include <fmt/format.h>

#include "base/json.h"

namespace herald::doctor {
namespace {

std::string paragraph(const char* label, const Finding& finding) {
  std::string others;
  if (finding.brokers.size() > 1) {
    others = fmt::format(" The same goes for broker{} {}.", finding.brokers.size() > 2 ? "s" : "",
                         fmt::join(finding.brokers.begin() + 1, finding.brokers.end(), ", "));
  }
  return fmt::format("\n{}: {}{}\n", label, finding.cause, others);
}

Json findings_json(const std::vector<Finding>& findings) {
  Json list = Json::array();
  for (const Finding& finding : findings) {
    list.push_back({{"code", finding.code},
                    {"cause", finding.cause},
                    {"fix", finding.fix},
                    {"brokers", finding.brokers}});
  }
  return list;
}

}  // namespace

std::string text_report(const Diagnosis& diagnosis) {
  std::size_t address_width = 7;
  std::size_t code_width = 6;
  for (const Row& row : diagnosis.rows) {
    address_width = std::max(address_width, row.address.size());
    code_width = std::max(code_width, row.code.size());
  }
  const auto line = [&](const std::string& who, const Row& row) {
    return fmt::format("{:9}  {:{}}  {:{}}  {}\n", who, row.address.empty() ? "-" : row.address,
                       address_width, row.code, code_width, row.detail);
  };
  std::string text = line("BROKER", {{}, "ADDRESS", "RESULT", "DETAIL"});
  for (const Row& row : diagnosis.rows) text += line(row.id ? std::to_string(*row.id) : "bootstrap", row);

  if (diagnosis.faults.empty()) {
    text += "\nA client with these settings reaches every listed broker from here.\n";
  } else {
    text += paragraph("Cause", diagnosis.faults.front()) + "Fix: " + diagnosis.faults.front().fix + '\n';
    if (diagnosis.faults.size() > 1)
      text += "The rows show other faults too. Mend this one, then run again.\n";
  }
  for (const Finding& warning : diagnosis.warnings)
    text += paragraph("Warning", warning) + warning.fix + '\n';
  return text;
}

std::string json_report(const Diagnosis& diagnosis) {
  Json report{{"ok", diagnosis.faults.empty()},
              {"bootstrap", Json::array()},
              {"brokers", Json::array()},
              {"faults", findings_json(diagnosis.faults)},
              {"warnings", findings_json(diagnosis.warnings)}};
  for (const Row& row : diagnosis.rows) {
    Json entry{{"address", row.address}, {"result", row.code}, {"detail", row.detail}};
    if (row.id) entry["id"] = *row.id;
    report[row.id ? "brokers" : "bootstrap"].push_back(entry);
  }
  return dump(report, 2) + '\n';
}

}  // namespace herald::doctor
