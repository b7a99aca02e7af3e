#include "sidecar/merge.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/strings.h"
#include "cluster/world.h"
#include "listeners/kafka_rules.h"
#include "listeners/names.h"

namespace herald::sidecar {
namespace {

using cluster::lookup;
using listeners::Properties;
using listeners::Strings;

constexpr const char* advertised_key = "advertised.listeners";
constexpr const char* protocols_key = "listener.security.protocol.map";
constexpr const char* list_keys[] = {"listeners", advertised_key, protocols_key};

std::string name_in_entry(const std::string& entry) {
  return upper_case(trimmed(std::string_view(entry).substr(0, entry.find(':'))));
}

Strings entries_of(const Properties& settings, const char* key) {
  Strings entries = listeners::list_entries(lookup(settings, key));
  std::erase(entries, "");
  return entries;
}

// A list that is added to no longer has its default.
void spell_out_defaults(Properties& settings) {
  const auto node = listeners::node_listeners(settings);
  if (entries_of(settings, advertised_key).empty()) {
    auto bound = node.bound;
    std::erase_if(bound, [&](const auto& listener) { return node.is_controller_listener(listener.name); });
    settings[advertised_key] = listeners::format_listener_list(bound);
  }
  Strings protocols;
  protocols.reserve(node.protocols.size());
  for (const auto& [name, protocol] : node.protocols) protocols.push_back(name + ":" + protocol);
  settings.try_emplace(protocols_key, joined(protocols, ","));
}

Properties with_listener(Properties settings, const Properties& heralds, const std::string& name) {
  spell_out_defaults(settings);
  for (const char* key : list_keys) {
    Strings entries = entries_of(settings, key);
    std::erase_if(entries, [&](const std::string& entry) { return name_in_entry(entry) == name; });
    for (const auto& entry : entries_of(heralds, key)) {
      if (name_in_entry(entry) == name) entries.push_back(entry);
    }
    settings[key] = joined(entries, ",");
  }
  for (const auto& [key, value] : heralds) {
    const bool shared = !key.starts_with("listener.name.") && std::ranges::count(list_keys, key) == 0;
    if (shared || key.starts_with(listeners::setting_prefix(name))) settings[key] = value;
  }
  // Kafka would take the user's general choice for a listener that makes none.
  if (settings.contains("ssl.client.auth"))
    settings.try_emplace(listeners::setting_prefix(name) + "ssl.client.auth", "none");
  return settings;
}

// A listener inherits these, cannot unset them, and with them Kafka refuses a PEM file. The stock image makes
// passwords from the `credentials` ones.
std::string inherited_store_setting(const Properties& settings, const std::string& name) {
  const std::map<std::string, Strings> by_store{
      {"ssl.keystore.location",
       {"ssl.keystore.password", "ssl.keystore.credentials", "ssl.key.password", "ssl.key.credentials",
        "ssl.keystore.key", "ssl.keystore.certificate.chain"}},
      {"ssl.truststore.location",
       {"ssl.truststore.password", "ssl.truststore.credentials", "ssl.truststore.certificates"}}};
  for (const auto& [store, keys] : by_store) {
    if (!settings.contains(listeners::setting_prefix(name) + store)) continue;
    for (const auto& key : keys) {
      if (settings.contains(key)) return key;
    }
  }
  return "";
}

std::string why_unfit(const OwnSettings& own, const Properties& before, const Properties& after,
                      const std::string& name) {
  // The images differ in what they then make up, and drop their defaults at the first variable.
  if (!before.contains("listeners")) return "Kafka's own settings have no `listeners`; set them";
  const auto node = listeners::node_listeners(before);
  if (node.is_controller_listener(name) || name == node.inter_broker)
    return "Kafka's nodes reach each other through a listener of that name; choose another";
  if (const auto key = inherited_store_setting(after, name); !key.empty())
    return "it would inherit " + key + "; set your own stores per listener, under listener.name.<name>.";
  const auto known = listeners::check_listener_rules(before);
  for (const auto& finding : listeners::check_listener_rules(after)) {
    if (std::ranges::count(known, finding.rule, &listeners::RuleFinding::rule) == 0)
      return finding.cause + "; " + finding.remedy;
  }
  for (const auto& [key, value] : after) {
    if (own.from_variables && !before.contains(key) &&
        listeners::setting_of_variable(listeners::variable_of_setting(key)) != key)
      return "no KAFKA_* variable can name " + key + "; start Kafka on a file";
  }
  return "";
}

// The stock image demands its own key store and JAAS variables if it sees such names. To Kafka, case is all
// one.
std::string hide_new_names(const Properties& settings, const Properties& variables) {
  const Strings seen = entries_of(variables, advertised_key);
  Strings entries = entries_of(settings, advertised_key);
  for (auto& entry : entries) {
    const std::string name = name_in_entry(entry);
    const bool telling = name.ends_with("SSL") || name.find("SASL_") != std::string::npos;
    if (telling && std::ranges::count(seen, entry) == 0) entry.replace(0, name.size(), lower_case(name));
  }
  return joined(entries, ",");
}

// The image copies a value into a properties file as it is.
std::string as_variable(const std::string& key, const std::string& value) {
  const std::string line = listeners::write_properties({{"k", value}});
  return listeners::variable_of_setting(key) + line.substr(1, line.size() - 2);
}

}  // namespace

OwnSettings read_question(const std::string& text) {
  const Strings fields = split_at(text, '\0');
  if (fields.size() < 4) throw Error({"the start script", "its question is cut short", "restart the pod"});
  OwnSettings own{fields[0], fields[1] == "variables", listeners::parse_properties(fields[2])};
  for (std::size_t i = 3; i < fields.size(); ++i) {
    std::string_view field = fields[i];
    if (constexpr std::string_view flag = "--override="; field.starts_with(flag))
      field.remove_prefix(flag.size());
    const auto equals = field.find('=');
    if (equals == std::string_view::npos) continue;
    const std::string name(field.substr(0, equals));
    own.overrides[own.from_variables ? listeners::setting_of_variable(name).value_or(name) : name] =
        field.substr(equals + 1);
  }
  return own;
}

Merged merge(const OwnSettings& own, const Properties& heralds) {
  Properties users = own.overrides;
  users.insert(own.file.begin(), own.file.end());
  Merged merged{.settings = users};
  Strings misfits;
  for (const auto& listener : listeners::node_listeners(heralds).declared) {
    Properties tried = with_listener(merged.settings, heralds, listener.name);
    if (const auto cause = why_unfit(own, merged.settings, tried, listener.name); !cause.empty()) {
      misfits.push_back(fmt::format("listener {} is left out: {}", listener.name, cause));
      continue;
    }
    merged.settings = std::move(tried);
    merged.advertised[listener.name] = to_string(listeners::Endpoint{listener.host, listener.port});
  }
  merged.misfit = joined(misfits, ". ");
  for (const auto& [key, value] : merged.settings) {
    if (!own.from_variables || (users.contains(key) && users.at(key) == value)) continue;
    merged.variables.push_back(
        as_variable(key, key == advertised_key ? hide_new_names(merged.settings, own.overrides) : value));
  }
  return merged;
}

}  // namespace herald::sidecar
