#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "base/strings.h"
#include "listeners/schema.h"
#include "listeners/validate_rules.h"

namespace herald::listeners {
namespace {

// The pods' revision label is <name>-controller-<hash>, with a hash of up to ten characters.
constexpr std::size_t longest_cluster_name = 41;

bool is_owned_setting(std::string_view key) {
  static const std::set<std::string_view> keys = {"listeners",
                                                  "advertised.listeners",
                                                  "listener.security.protocol.map",
                                                  "inter.broker.listener.name",
                                                  "security.inter.broker.protocol",
                                                  "controller.listener.names",
                                                  "controller.quorum.voters",
                                                  "controller.quorum.bootstrap.servers",
                                                  "controller.quorum.auto.join.enable",
                                                  "process.roles",
                                                  "node.id",
                                                  "broker.id",
                                                  "broker.rack",
                                                  "log.dir",
                                                  "log.dirs",
                                                  "metadata.log.dir",
                                                  "cordoned.log.dirs",
                                                  "authorizer.class.name",
                                                  "super.users",
                                                  "allow.everyone.if.no.acl.found",
                                                  "early.start.listeners",
                                                  "principal.builder.class",
                                                  "ssl.client.auth",
                                                  "ssl.principal.mapping.rules",
                                                  "ssl.endpoint.identification.algorithm"};
  constexpr std::string_view prefixes[] = {"listener.name.", "ssl.keystore.", "ssl.truststore.",
                                           "ssl.key.",       "ssl.allow.",    "config.providers"};
  return keys.contains(key) ||
         std::ranges::any_of(prefixes, [&](auto prefix) { return key.starts_with(prefix); });
}

// Each of these takes something from the front of the text, if it is there.
bool take_digits(std::string_view& text) {
  const std::size_t count = std::min(text.find_first_not_of(decimal_digits), text.size());
  text.remove_prefix(count);
  return count > 0;
}

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

bool is_metadata_version(std::string_view text) {
  return take_digits(text) && take_prefix(text, ".") && take_digits(text) &&
         (!take_prefix(text, "-IV") || take_digits(text)) && text.empty();
}

bool is_volume_size(std::string_view text) {
  if (text.find_first_of("123456789") == std::string_view::npos) return false;
  if (text.ends_with('i')) text.remove_suffix(1);
  return take_digits(text) && (!take_prefix(text, ".") || take_digits(text)) && text.size() == 1 &&
         text.find_first_of("MGTP") == 0;
}

void validate_pools(const Spec& spec, const Verdict& verdict) {
  for (const auto& [role, pool] :
       {std::pair{"brokers", &spec.brokers}, std::pair{"controllers", &spec.controllers}}) {
    verdict.below(role).require(is_volume_size(pool->storage.size), "storage.size", "not a size",
                                "write one such as 500Mi, 100Gi or 2Ti");
  }
  verdict.require(!spec.combined || spec.brokers.replicas >= spec.controllers.replicas, "brokers.replicas",
                  "combined controllers run in the first brokers, and there are too few",
                  "keep at least controllers.replicas brokers");
}

void validate_listeners(const Spec& spec, const Verdict& verdict) {
  std::set<std::string> names;
  std::set<int> ports;
  for (std::size_t i = 0; i < spec.listeners.size(); ++i) {
    const Listener& listener = spec.listeners[i];
    const Verdict own = verdict.below(fmt::format("listeners[{}]", i));
    own.require(names.insert(listener.name).second, "name",
                fmt::format("two listeners are named {}", listener.name), "give each its own name");
    own.require(ports.insert(listener.port).second, "port",
                fmt::format("two listeners use port {}", listener.port), "give each its own port");
    validate_listener(spec, listener, own);
  }
}

}  // namespace

void Verdict::require(bool holds, std::string_view field, std::string_view cause,
                      std::string_view remedy) const {
  if (!holds) problems.push_back({below(field).path, std::string(cause), std::string(remedy)});
}

Verdict Verdict::below(std::string_view field) const {
  const bool needs_dot = !field.empty() && !field.starts_with('[');
  return {fmt::format("{}{}{}", path, needs_dot ? "." : "", field), problems};
}

bool is_word(std::string_view text, std::string_view punctuation) {
  return !text.empty() && std::ranges::all_of(text, [&](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || punctuation.find(c) != std::string_view::npos;
  });
}

void validate_name(const std::string& name, const Verdict& verdict) {
  const bool is_label = is_word(name, "-") && name.front() >= 'a' && name.back() != '-' &&
                        std::ranges::none_of(name, [](unsigned char c) { return std::isupper(c) != 0; });
  verdict.require(is_label, "name", "Services are named after it",
                  "use lower-case letters, digits and '-', start with a letter and do not end with '-'");
}

void validate_setting_keys(const StringMap& settings, const Verdict& verdict) {
  for (const auto& [key, value] : settings) {
    verdict.require(is_word(key, "._-"), fmt::format("config[{}]", key), "not a Kafka setting",
                    "use a key of letters, digits and . _ -");
  }
}

std::vector<Problem> validate(const Spec& spec) {
  std::vector<Problem> problems;
  const Verdict metadata{"metadata", problems};
  validate_name(spec.name, metadata);
  metadata.require(spec.name.size() <= longest_cluster_name, "name",
                   "the pods' revision label, <name>-controller-<hash>, would pass 63 characters",
                   fmt::format("use a name of at most {}", longest_cluster_name));

  const Verdict verdict{"spec", problems};
  verdict.require(spec.metadata_version.empty() || is_metadata_version(spec.metadata_version),
                  "metadataVersion", "not a metadata version", R"(write one such as "4.3" or "4.3-IV0")");
  if (spec.existing) {
    verdict.require(!spec.existing->restart_pods || spec.existing->admin_port != 0, "existing.restartPods",
                    "Herald restarts a pod only after asking Kafka whether that is safe",
                    "set existing.admin too");
  } else {
    validate_pools(spec, verdict);
  }
  validate_setting_keys(spec.config, verdict);
  for (const auto& [key, value] : spec.config) {
    verdict.require(!is_owned_setting(key), fmt::format("config[{}]", key), "Herald derives this setting",
                    "remove it, and use the fields of the spec, such as listeners, users and denyByDefault");
  }
  // It reaches every node's file without a roll, so no trial on one node would catch a bad value.
  if (const auto minimum = spec.config.find("min.insync.replicas"); minimum != spec.config.end()) {
    const std::string& text = minimum->second;
    const int number = whole_number(text).value_or(0);
    verdict.require(number >= 1 && number <= 999 && text == std::to_string(number),
                    "config[min.insync.replicas]", "not a number of replicas",
                    "use a whole number from 1 to 999");
  }
  for (const auto& [field, seconds] : {std::pair{"certificates.lifetime", spec.certificate_seconds},
                                       std::pair{"certificates.authorityLifetime", spec.authority_seconds}}) {
    verdict.require(seconds >= 60, field, "not a duration of at least 60s",
                    "write one in h, m and s, such as 2160h or 1h30m");
  }
  for (std::size_t i = 0; i < spec.users.size(); ++i) {
    verdict.require(is_word(spec.users[i].name, "._@-"), fmt::format("users[{}].name", i),
                    "other characters could be read as part of a principal or a list",
                    "use only letters, digits and . _ @ -");
  }
  validate_listeners(spec, verdict);
  return problems;
}

}  // namespace herald::listeners
