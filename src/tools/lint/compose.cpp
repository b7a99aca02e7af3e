#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/strings.h"
#include "tools/lint/site.h"

namespace herald::lint {
namespace {

constexpr int max_port_range = 1000;

// A field that takes one value or a list of them.
std::vector<YamlView> one_or_many(const YamlView& field) {
  return field.is_scalar() ? std::vector{field} : field.items();
}

std::optional<std::pair<int, int>> parse_port_range(const std::string& text) {
  const auto ends = split_at(trimmed(text), '-');
  const auto first = whole_number(ends.front());
  const auto last = whole_number(ends.back());
  if (!first || !last || *last > 65535 || *last < *first || *last - *first > max_port_range)
    return std::nullopt;
  return std::pair(*first, *last);
}

class ComposeReader {
 public:
  ComposeReader(const Manifest& manifest, const Surroundings& surroundings, Budget& budget,
                Findings& findings)
      : manifest_(manifest), surroundings_(surroundings), budget_(budget), findings_(findings) {
    if (const auto* file = env_file(".env", surroundings_.variable)) project_ = *file;
  }

  Site read() {
    Site site{.kind = Site::Kind::compose};
    // The first file format had no `services` key.
    const auto services = manifest_.root["services"].exists() ? manifest_.root["services"] : manifest_.root;
    for (const auto& [name, service] : services.members()) {
      if (!service.is_map()) continue;
      for (const auto& alias : names_of(name, service)) {
        site.names[lower_case(alias)][site.containers.size()] = {std::nullopt, place(service)};
      }
      site.containers.push_back(read_service(name, service));
    }
    return site;
  }

 private:
  Place place(const YamlView& view) const { return {manifest_.file, view.line()}; }
  std::string text(const YamlView& view) {
    return expand_compose(view.text(), lookup_, budget_, place(view));
  }

  const Settings* env_file(const std::string& name, const Lookup& lookup) {
    const std::string path = (std::filesystem::path(manifest_.file).parent_path() / name).lexically_normal();
    const auto [entry, fresh] = env_files_.try_emplace(path);
    if (fresh) {
      if (const auto bytes = surroundings_.read(path))
        entry->second = parse_env_file(*bytes, path, lookup, budget_);
    }
    return entry->second ? &*entry->second : nullptr;
  }

  std::vector<std::string> names_of(const std::string& name, const YamlView& service) {
    std::vector<std::string> names{name};
    for (const char* field : {"container_name", "hostname"}) {
      if (service[field].is_scalar()) names.push_back(text(service[field]));
    }
    for (const auto& network : service["networks"].members()) {
      for (const auto& alias : network.second["aliases"].items()) names.push_back(text(alias));
      if (network.second["ipv4_address"].is_scalar()) names.push_back(text(network.second["ipv4_address"]));
    }
    std::erase_if(names, is_loopback);
    return names;
  }

  Container read_service(const std::string& name, const YamlView& service) {
    Container container{
        .name = name, .place = place(service), .image = text(service["image"]), .network = name};
    container.ports_known =
        !service["extends"].exists() && (service["image"].exists() || service["build"].exists());
    container.complete = container.ports_known && !service["build"].exists();
    read_environment(service, container);
    for (const char* field : {"entrypoint", "command"}) {
      for (const auto& word : one_or_many(service[field])) {
        container.command = {field, std::move(container.command.value) + ' ' + text(word),
                             place(service[field])};
      }
    }
    for (const char* field : {"volumes", "configs"}) {
      for (const auto& volume : service[field].items()) {
        const auto parts = split_at(text(volume.is_map() ? volume["target"] : volume), ':');
        const auto target = std::find_if(parts.rbegin(), parts.rend(),
                                         [](const auto& part) { return part.starts_with('/'); });
        if (target != parts.rend()) container.mounts.push_back(*target);
      }
    }
    for (const auto& port : service["ports"].items()) read_port(port, container);
    for (const auto& profile : service["profiles"].items()) container.scope += profile.text() + ',';
    const auto replicas = service["scale"].exists() ? service["scale"] : service["deploy"]["replicas"];
    container.replicas = whole_number(text(replicas)).value_or(1);

    const std::string mode =
        text(service["network_mode"].exists() ? service["network_mode"] : service["net"]);
    if (contains(mode, ":")) {
      container.network = mode.substr(mode.find(':') + 1);
      container.ports_known = false;
    }
    // An old trick points localhost at the Docker host.
    const auto hosts = service["extra_hosts"];
    const bool redirected =
        hosts["localhost"].exists() || std::ranges::any_of(hosts.items(), [](const auto& host) {
          return host.text().starts_with("localhost");
        });
    if (mode == "host" || has_unknown(mode) || redirected) container.network = host_network;
    return container;
  }

  void read_environment(const YamlView& service, Container& container) {
    for (const auto& entry : one_or_many(service["env_file"])) {
      const auto path = text(entry.is_map() ? entry["path"] : entry);
      const Settings* file = env_file(path, lookup_);
      if (file != nullptr) {
        for (const auto& [name, setting] : *file) {
          budget_.spend(setting);
          container.environment[name] = setting;
        }
        continue;
      }
      container.complete = false;
      if (entry["required"].text() == "false" || !contains_any(container.image, {"kafka", "cp-server"}))
        continue;
      findings_.push_back({place(entry), Severity::warning, "missing-file", "env_file",
                           without_marks(path) + " cannot be read, so its settings are not checked",
                           "put it beside the Compose file"});
    }
    const auto set = [&](const std::string& name, std::optional<std::string> value, const YamlView& view) {
      // A bare name passes the shell's variable on.
      if (!value) value = lookup_(name).value_or(unknown_text("${" + name + '}'));
      container.environment[name] = {name, *value, place(view)};
      budget_.spend(container.environment[name]);
    };
    for (const auto& [name, value] : service["environment"].members()) {
      set(name, value.is_scalar() ? std::optional(text(value)) : std::nullopt, value);
    }
    for (const auto& item : service["environment"].items()) {
      const auto entry = text(item);
      const auto equals = entry.find('=');
      if (item.is_scalar()) {
        set(entry.substr(0, equals),
            equals == std::string::npos ? std::nullopt : std::optional(entry.substr(equals + 1)), item);
      }
      for (const auto& [name, value] : item.members()) {
        if (!name.starts_with("KAFKA_")) continue;
        findings_.push_back({place(item), Severity::error, "compose-syntax", name,
                             "Compose refuses NAME: value in a list", "write NAME=value, or drop the dashes",
                             fmt::format("- {}=...", name)});
        set(name, text(value), item);
      }
    }
  }

  void read_port(const YamlView& entry, Container& container) {
    std::string outside = text(entry["published"]);
    std::string inside = text(entry["target"]);
    if (entry.is_scalar()) {
      const auto written = text(entry);
      const auto parts = split_at(written.substr(0, written.find('/')), ':');
      inside = parts.back();
      if (parts.size() > 1) outside = parts[parts.size() - 2];
    }
    if (entry.text().ends_with("/udp") || entry["protocol"].text() == "udp") return;
    const auto from = outside.empty() ? std::pair(0, 0) : parse_port_range(outside);
    const auto to = parse_port_range(inside);
    if (!from || !to) {
      container.ports_known = false;
      return;
    }
    // Docker picks a port when none is given, or a range for one.
    const bool paired = from->first != 0 && from->second - from->first == to->second - to->first;
    for (int offset = 0; offset <= to->second - to->first; ++offset) {
      budget_.spend(sizeof(PublishedPort), container.place);
      container.ports.push_back(
          {paired ? from->first + offset : 0, to->first + offset, place(entry), "ports"});
    }
  }

  const Manifest& manifest_;
  const Surroundings& surroundings_;
  Budget& budget_;
  Findings& findings_;
  std::map<std::string, std::optional<Settings>> env_files_;
  Settings project_;
  Lookup lookup_ = [this](const std::string& name) {
    auto value = surroundings_.variable(name);
    if (!value && project_.contains(name)) value = project_.at(name).value;
    return value;
  };
};

}  // namespace

bool is_compose(const YamlView& root) {
  return root["services"].is_map() || std::ranges::any_of(root.members(), [](const auto& member) {
           return member.second["image"].is_scalar() || member.second["build"].is_scalar();
         });
}

Site read_compose(const Manifest& manifest, const Surroundings& surroundings, Budget& budget,
                  Findings& findings) {
  return ComposeReader(manifest, surroundings, budget, findings).read();
}

}  // namespace herald::lint
