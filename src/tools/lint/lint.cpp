#include "tools/lint/lint.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "base/strings.h"
#include "base/unicode.h"
#include "listeners/schema.h"
#include "tools/lint/site.h"

namespace herald::lint {
namespace {

enum class Format { properties, variables, yaml };

Format format_of(const std::string& name, std::string_view text) {
  const auto lower = lower_case(name);
  if (lower.ends_with(".properties")) return Format::properties;
  if (lower.ends_with(".yaml") || lower.ends_with(".yml") || lower.ends_with(".json")) return Format::yaml;
  if (lower.ends_with(".env")) return Format::variables;
  for (const auto& untrimmed : split_at(text, '\n')) {
    const auto line = trimmed(untrimmed);
    if (line.empty() || line.starts_with('#') || line.starts_with('!')) continue;
    const auto key = line.substr(0, line.find_first_of("=: \t"));
    if (key.starts_with("KAFKA_") || key == "CLUSTER_ID" || key == "export") return Format::variables;
    if (line.starts_with('{') || line.starts_with('-')) return Format::yaml;
    const bool property = contains(key, ".") || key == listeners_key || line.find('=') < line.find(':');
    return property ? Format::properties : Format::yaml;
  }
  return Format::properties;
}

// The line of a field such as spec.listeners[0].port, whose keys may themselves hold dots.
int line_of_field(YamlView view, std::string_view path) {
  while (!path.empty() && view.exists()) {
    if (path.starts_with('.') || path.starts_with(']')) {
      path.remove_prefix(1);
      continue;
    }
    const bool bracketed = path.starts_with('[');
    if (bracketed) path.remove_prefix(1);
    auto key = path.substr(0, path.find_first_of(bracketed ? "]" : ".["));
    if (view[path].exists()) key = path;
    path.remove_prefix(key.size());
    if (key.size() > 1 && key.starts_with('"')) key = key.substr(1, key.size() - 2);
    view = view.is_list() ? view.item(static_cast<std::size_t>(whole_number(key).value_or(-1))) : view[key];
  }
  return view.line();
}

class Linter {
 public:
  explicit Linter(const Options& options)
      : options_(options), surroundings_{options.read, options.variable} {}

  Result run(const std::vector<Input>& inputs) {
    std::set<std::string> seen;
    for (const auto& input : inputs) {
      if (seen.insert(input.name).second) attempt([&] { read(input); });
    }
    attempt([&] { check(machines_); });
    for (const auto& manifests : manifest_groups()) {
      attempt([&] {
        Site site = read_kubernetes(manifests, budget_);
        check(site);
      });
    }
    if (!found_kafka_ && result_.unreadable.empty() && !inputs.empty()) {
      result_.findings.push_back({{inputs.front().name},
                                  Severity::warning,
                                  "nothing-to-check",
                                  "",
                                  "no Kafka server is configured here",
                                  "pass a server.properties, a Compose file or Kubernetes manifests"});
    }
    const auto order = [](const Finding& one) {
      return std::tie(one.place.file, one.place.line, one.rule, one.cause);
    };
    std::ranges::sort(result_.findings, {}, order);
    // Services that share an anchor share its faults.
    result_.findings.erase(std::ranges::unique(result_.findings, {}, order).begin(), result_.findings.end());
    return std::move(result_);
  }

 private:
  void attempt(const std::function<void()>& step) {
    try {
      step();
    } catch (const Error& error) {
      result_.unreadable.push_back(error.problem());
    }
  }

  void read(const Input& input) {
    const std::string text = decode_text(input.bytes);
    switch (format_of(input.name, text)) {
      case Format::properties:
        read_properties(input, text);
        break;
      case Format::variables: {
        Site site;
        site.containers.push_back(
            {.name = input.name,
             .place = {input.name},
             .environment = parse_env_file(text, input.name, options_.variable, budget_)});
        check(site);
        break;
      }
      case Format::yaml:
        for (auto& document : load_yaml(input.bytes, input.name)) {
          read_document({input.name, document.root});
          storage_.push_back(std::move(document.storage));
        }
        break;
    }
  }

  void read_properties(const Input& input, const std::string& text) {
    auto node = properties_node(text, {input.name});
    if (!node) return;
    node->version = options_.version;
    // Java reads neither UTF-16 nor a byte order mark.
    const auto first =
        std::ranges::find_if(node->settings, [](const auto& entry) { return entry.second.place.line == 1; });
    if (input.bytes.find('\0') < 4) {
      result_.findings.push_back({{input.name},
                                  Severity::error,
                                  "file-encoding",
                                  "",
                                  "the file is UTF-16, in which Kafka finds no settings",
                                  "save it as plain UTF-8"});
    } else if (input.bytes.starts_with("\xEF\xBB\xBF") && first != node->settings.end()) {
      result_.findings.push_back({{input.name},
                                  Severity::error,
                                  "file-encoding",
                                  first->first,
                                  "Kafka takes the byte order mark for part of this key, and so ignores it",
                                  "save the file without the mark"});
    }
    if (!node->complete) {
      result_.findings.push_back(
          {{input.name},
           Severity::warning,
           "partial-file",
           "",
           "neither process.roles nor zookeeper.connect is set, so this is checked as a fragment",
           "lint the whole file to check the rest"});
    }
    machines_.containers.push_back({.name = input.name, .place = node->place, .node = std::move(node)});
  }

  void read_document(const Manifest& manifest) {
    const YamlView& root = manifest.root;
    const std::string& kind = root["kind"].text();
    if (root.is_list() || (kind.ends_with("List") && root["items"].is_list())) {
      for (const auto& item : (root.is_list() ? root : root["items"]).items())
        read_document({manifest.file, item});
    } else if (kind == "KafkaCluster" && root["apiVersion"].text().starts_with("kafka.herald.dev")) {
      found_kafka_ = true;
      for (auto& problem : listeners::check_manifest(root.json())) {
        result_.findings.push_back({{manifest.file, line_of_field(root, problem.where)},
                                    Severity::error,
                                    "kafka-cluster",
                                    problem.where,
                                    problem.cause,
                                    problem.remedy});
      }
    } else if (!kind.empty()) {
      manifests_.push_back(manifest);
    } else if (is_compose(root)) {
      Site site = read_compose(manifest, surroundings_, budget_, result_.findings);
      check(site);
    }
  }

  // Files that define the same object are alternatives, and are each checked alone.
  std::vector<std::vector<Manifest>> manifest_groups() const {
    std::map<std::string, std::string> files;
    const bool alternatives = std::ranges::any_of(manifests_, [&files](const Manifest& manifest) {
      const YamlView metadata = manifest.root["metadata"];
      const auto key = fmt::format("{}/{}/{}", manifest.root["kind"].text(), metadata["namespace"].text(),
                                   metadata["name"].text());
      return files.emplace(key, manifest.file).first->second != manifest.file;
    });
    std::vector<std::vector<Manifest>> groups;
    for (const auto& manifest : manifests_) {
      if (groups.empty() || (alternatives && groups.back().back().file != manifest.file))
        groups.emplace_back();
      groups.back().push_back(manifest);
    }
    return groups;
  }

  void check(Site& site) {
    Findings& findings = result_.findings;
    for (std::size_t index = 0; index < site.containers.size(); ++index) {
      Container& container = site.containers[index];
      if (!container.node)
        container.node = container_node(container, site.links[index], options_.version, findings);
      if (!container.node) continue;
      found_kafka_ = true;
      if (!container.node->version) container.node->version = options_.version;
      if (site.kind == Site::Kind::compose) warn_of_unset_variables(*container.node);
      if (!container.node->prefix.empty()) {
        container.node->variable_brackets =
            site.kind == Site::Kind::kubernetes ? std::pair("$(", ")") : std::pair("${", "}");
      }
      check_node(*container.node, findings);
    }
    check_clusters(site, findings);
    check_routes(site, findings);
  }

  void warn_of_unset_variables(const Node& node) {
    for (const auto& key : listener_keys()) {
      const auto value = node.value(key);
      const auto begin = value.find(unknown_begins + std::string("${"));
      if (begin == std::string::npos) continue;
      const auto variable = without_marks(value.substr(begin, value.find(unknown_ends, begin) - begin));
      result_.findings.push_back(node.finding(
          Severity::warning, "unset-variable", key,
          fmt::format("{} is set neither here nor in .env, and Compose would leave it blank", variable),
          "set it, or give it a default as in ${NAME:-value}"));
    }
  }

  const Options& options_;
  Surroundings surroundings_;
  Budget budget_;
  Result result_;
  Site machines_;
  std::vector<Manifest> manifests_;
  std::vector<std::shared_ptr<const void>> storage_;
  bool found_kafka_ = false;
};

}  // namespace

Result lint(const std::vector<Input>& inputs, const Options& options) { return Linter(options).run(inputs); }

}  // namespace herald::lint
