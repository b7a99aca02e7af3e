#include "tools/status/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "base/json.h"
#include "base/strings.h"
#include "base/unicode.h"

namespace herald::status {
namespace {

using Row = std::vector<std::string>;

// Messages quote brokers and other controllers, whose text must not steer the terminal.
std::string on_one_line(std::string_view text) {
  std::string line;
  while (!text.empty()) {
    const char32_t code = take_utf8(text).value_or(replacement_character);
    append_utf8(line, code < 0x20 || (code >= 0x7F && code < 0xA0) ? U' ' : code);
  }
  return line;
}

std::string table(const std::vector<Row>& rows) {
  std::vector<std::size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const Row& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i)
      line += fmt::format("{:{}}  ", on_one_line(row[i]), widths[i]);
    text += fmt::format("  {}\n", trimmed(line));
  }
  return text;
}

std::string cell(const Json& object, const char* key) {
  const Json& value = at(object, key);
  return value.is_null() ? "-" : value.is_string() ? value.get<std::string>() : dump(value);
}

bool is_current(const Json& cluster) {
  return at(cluster, "status", "observedGeneration") == at(cluster, "metadata", "generation");
}

std::string condition_status(const Json& cluster, const char* type) {
  for (const Json& condition : at(cluster, "status", "conditions")) {
    if (text_at(condition, "type") == type) return text_at(condition, "status");
  }
  return "";
}

std::string conditions_text(const Json& status) {
  std::vector<Row> rows;
  for (const Json& condition : at(status, "conditions")) {
    const std::string type = text_at(condition, "type");
    const std::string holds = text_at(condition, "status");
    if (type != "Ready" && type != "Progressing" && holds == "True") continue;
    const std::string message = text_at(condition, "message");
    rows.push_back({type, holds, text_at(condition, "reason") + (message.empty() ? "" : ": " + message)});
  }
  return table(rows);
}

std::string listener_text(const Json& listener) {
  std::string text = fmt::format("\nListener {} ({}, {})\n", cell(listener, "name"), cell(listener, "type"),
                                 cell(listener, "protocol"));
  std::vector<Row> head{{"Bootstrap:", listener.value("bootstrapServers", "pending")}};
  if (listener.contains("message")) head.push_back({"Waiting:", text_at(listener, "message")});
  std::vector<Row> rows{{"BROKER", "WANTED", "ADVERTISED", "STATE", "SOURCE", "NOTE"}};
  for (const Json& broker : at(listener, "brokers")) {
    std::string note = text_at(broker, "message");
    if (note.empty() && !broker.value("reachable", true))
      note = "not reached " + text_at(broker, "reachability");
    rows.push_back({cell(broker, "id"), cell(broker, "address"), cell(broker, "advertised"),
                    cell(broker, "state"), cell(broker, "source"), note});
  }
  return text + table(head) + table(rows);
}

std::string drain_text(const Json& drain) {
  if (drain.is_null()) return "";
  Row brokers;
  for (const Json& id : at(drain, "brokers")) brokers.push_back(dump(id));
  return "\nDraining\n" +
         table({{"Brokers:", joined(brokers, ", ")}, {"Replicas left:", cell(drain, "replicasLeft")}});
}

}  // namespace

bool is_healthy(const Json& cluster) {
  const std::string ready = condition_status(cluster, "Ready");
  return is_current(cluster) &&
         (ready == "True" || (ready == "Unknown" && condition_status(cluster, "Progressing") == "False"));
}

std::string as_text(const Json& cluster) {
  const Json& status = at(cluster, "status");
  std::string text =
      fmt::format("KafkaCluster {}/{}", text_at(cluster, "metadata", "namespace"), name_of(cluster));
  if (status.contains("replicas"))
    text += fmt::format(": {} of {} brokers ready", value_at<int>(status, "readyBrokers"),
                        cell(status, "replicas"));
  text += "\n";
  if (status.empty())
    return text + "  No status yet. If that lasts, see whether the operator runs: `helm test herald`.\n";
  if (!is_current(cluster))
    text += "  The operator has not acted on the latest spec; this describes an earlier one.\n";
  text += conditions_text(status);
  for (const Json& listener : at(status, "listeners")) text += listener_text(listener);
  std::vector<Row> controllers{{"ID", "POD", "STATE"}};
  for (const Json& controller : at(status, "controllers"))
    controllers.push_back({cell(controller, "id"), cell(controller, "pod"), cell(controller, "state")});
  if (controllers.size() > 1) text += "\nControllers\n" + table(controllers);
  return text + drain_text(at(status, "drain"));
}

std::string as_json(const Json& cluster, int indent) {
  Json report = at(cluster, "status");
  report["name"] = at(cluster, "metadata", "name");
  report["namespace"] = at(cluster, "metadata", "namespace");
  report["generation"] = at(cluster, "metadata", "generation");
  report["healthy"] = is_healthy(cluster);
  return dump(report, indent) + "\n";
}

}  // namespace herald::status
