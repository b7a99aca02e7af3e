#include "tools/render/output.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "base/json.h"
#include "listeners/validate_rules.h"

namespace herald::render {
namespace {

// Comments quote names from manifests, and a line end there would start a setting.
void add_comment(std::string& out, std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
  out += "# " + text + "\n";
}

void add_overview(std::string& out, const Rendering& rendering) {
  add_comment(out, "KafkaCluster " + rendering.cluster);
  for (const ClientView& view : rendering.listeners) {
    add_comment(out, fmt::format("{} ({}): {}", view.listener, view.protocol,
                                 view.bootstrap_servers.empty() ? "pending: " + view.waiting
                                                                : view.bootstrap_servers));
  }
  for (const auto& [listener, command] : rendering.tunnels) {
    add_comment(out, fmt::format("Clients of {} first run:", listener));
    add_comment(out, "  " + command);
  }
  if (!rendering.firewall.empty()) add_comment(out, "A firewall must allow these TCP connections:");
  for (const auto& [from, to, port, purpose] : rendering.firewall) {
    add_comment(out, fmt::format("  {} -> {} port {} ({})", from, to, port, purpose));
  }
  for (const std::string& note : rendering.notes) add_comment(out, note);
  if (rendering.nodes.size() > 1) add_comment(out, "For one node's file, add --broker ID.");
}

std::string commented_files(const Rendering& rendering, std::string (*write)(const listeners::Properties&)) {
  std::string out;
  add_overview(out, rendering);
  for (const Node& node : rendering.nodes) {
    out += "\n";
    add_comment(out, fmt::format("Node {}: {}", node.id, node.name));
    for (const auto& [listener, address] : node.addresses) {
      if (!address.endpoint) add_comment(out, fmt::format("{} is pending: {}", listener, address.waiting));
    }
    for (const std::string& note : node.notes) add_comment(out, note);
    out += write(node.settings);
  }
  return out;
}

std::string write_variables(const listeners::Properties& settings) {
  std::string out;
  for (const auto& [key, value] : settings) {
    const std::string variable = listeners::variable_of_setting(key);
    if (listeners::setting_of_variable(variable) != key) {
      throw Error({key, "Kafka's images would read its variable as another setting", "use -o properties"});
    }
    // The images copy a value into a properties file as it is, so it is escaped for one. Without a quote of
    // its own, it then reads the same to a shell, systemd and Compose.
    const std::string line = listeners::write_properties({{"k", value}});
    const std::string text = boost::replace_all_copy(line.substr(2, line.size() - 3), "'", "\\u0027");
    out += variable + "=" + (listeners::is_word(text, "._-,:/@+") ? text : "'" + text + "'") + "\n";
  }
  return out;
}

Json node_json(const Node& node) {
  Json addresses = Json::object();
  for (const auto& [listener, address] : node.addresses) {
    Json& item = addresses[listener];
    item = address.endpoint ? Json{{"address", to_string(*address.endpoint)}}
                            : Json{{"pending", address.waiting}};
    if (!address.source.empty()) item["source"] = address.source;
  }
  return {{"id", node.id},
          {"name", node.name},
          {"listeners", std::move(addresses)},
          {"settings", node.settings},
          {"notes", node.notes}};
}

}  // namespace

std::string as_properties(const Rendering& rendering) {
  return commented_files(rendering, listeners::write_properties);
}

std::string as_environment(const Rendering& rendering) { return commented_files(rendering, write_variables); }

std::string as_json(const Rendering& rendering) {
  Json report = {{"cluster", rendering.cluster}, {"notes", rendering.notes}};
  for (const ClientView& view : rendering.listeners) {
    Json& item = report["listeners"][view.listener] = {{"protocol", view.protocol}};
    if (view.bootstrap_servers.empty()) {
      item["pending"] = view.waiting;
    } else {
      item["bootstrapServers"] = view.bootstrap_servers;
    }
  }
  for (const auto& [listener, command] : rendering.tunnels) report["listeners"][listener]["ssh"] = command;
  for (const auto& [from, to, port, purpose] : rendering.firewall) {
    report["firewall"].push_back({{"from", from}, {"to", to}, {"port", port}, {"purpose", purpose}});
  }
  for (const Node& node : rendering.nodes) report["nodes"].push_back(node_json(node));
  return dump(report, 2) + "\n";
}

std::string as_json(const std::vector<Problem>& problems) {
  Json report;
  for (const auto& [where, cause, remedy] : problems) {
    report["problems"].push_back({{"where", where}, {"cause", cause}, {"remedy", remedy}});
  }
  return dump(report, 2) + "\n";
}

}  // namespace herald::render
