#include "tools/plan/output.h"

#include <fmt/format.h>

namespace herald::plan {
namespace {

std::string section(const std::string& title, const Strings& lines) {
  return lines.empty() ? "" : fmt::format("\n{}\n  {}\n", title, fmt::join(lines, "\n  "));
}

Strings object_lines(const std::vector<ObjectChange>& objects) {
  Strings lines;
  for (const auto& object : objects)
    lines.push_back(
        fmt::format("{}/{}{}", object.kind, object.name, object.load_balancer ? " (load balancer)" : ""));
  return lines;
}

Strings setting_lines(const std::vector<SettingChange>& settings) {
  Strings lines;
  for (const auto& setting : settings) {
    lines.push_back(fmt::format("{} on node{} {}", setting.key, setting.nodes.size() == 1 ? "" : "s",
                                fmt::join(setting.nodes, ", ")));
    if (setting.from) lines.push_back("  - " + dump(*setting.from));
    if (setting.to) lines.push_back("  + " + dump(*setting.to));
  }
  return lines;
}

Json object_list(const std::vector<ObjectChange>& objects) {
  Json list = Json::array();
  for (const auto& object : objects)
    list.push_back({{"kind", object.kind}, {"name", object.name}, {"loadBalancer", object.load_balancer}});
  return list;
}

}  // namespace

std::string as_text(const Forecast& forecast) {
  if (!forecast.problems.empty())
    return fmt::format("KafkaCluster {} would be refused:\n{}\n", forecast.cluster,
                       describe(forecast.problems));
  Strings restarts;
  for (const auto& restart : forecast.restarts) restarts.push_back(restart.pod + ": " + restart.reason);
  const std::string changes =
      section("Fields that change", forecast.fields) + section("Create", object_lines(forecast.created)) +
      section("Change", object_lines(forecast.changed)) + section("Remove", object_lines(forecast.removed)) +
      section("Settings", setting_lines(forecast.settings)) +
      section(forecast.restarts_are_users ? "Restarts that are left to you" : "Restart, one at a time",
              restarts);
  const char* verdict = forecast.is_new ? "is new" : changes.empty() ? "would not change" : "would change";
  return fmt::format("KafkaCluster {} {}.\n{}{}\nRestarts: {}. Load balancers: {} now, {} afterwards.\n",
                     forecast.cluster, verdict, changes, section("Note", forecast.notes), restarts.size(),
                     forecast.balancers_before, forecast.balancers_after);
}

std::string as_json(const Forecast& forecast) {
  Json report = {
      {"cluster", forecast.cluster},
      {"new", forecast.is_new},
      {"fields", forecast.fields},
      {"create", object_list(forecast.created)},
      {"change", object_list(forecast.changed)},
      {"remove", object_list(forecast.removed)},
      {"loadBalancers", {{"before", forecast.balancers_before}, {"after", forecast.balancers_after}}},
      {"settings", Json::array()},
      {"restarts", Json::array()},
      {"notes", forecast.notes},
      {"problems", Json::array()}};
  const auto or_null = [](const std::optional<std::string>& value) { return value ? Json(*value) : Json(); };
  for (const auto& setting : forecast.settings) {
    report["settings"].push_back({{"key", setting.key},
                                  {"from", or_null(setting.from)},
                                  {"to", or_null(setting.to)},
                                  {"nodes", setting.nodes}});
  }
  for (const auto& restart : forecast.restarts) {
    report["restarts"].push_back({{"id", restart.id},
                                  {"pod", restart.pod},
                                  {"reason", restart.reason},
                                  {"byHerald", !forecast.restarts_are_users}});
  }
  for (const auto& problem : forecast.problems)
    report["problems"].push_back(
        {{"where", problem.where}, {"cause", problem.cause}, {"remedy", problem.remedy}});
  return dump(report, 2) + "\n";
}

}  // namespace herald::plan
