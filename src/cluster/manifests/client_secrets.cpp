#include "cluster/manifests/client_secrets.h"

#include <fmt/format.h>

#include "listeners/settings.h"

namespace herald::cluster {
namespace {

Manifest listener_secret(const Context& context, const listeners::Listener& listener,
                         const std::string& servers, const std::string& authority) {
  const std::string protocol = listeners::security_protocol(listener);
  StringMap data{{"bootstrap.servers", servers}, {"security.protocol", protocol}};
  if (const auto mechanism = listeners::sasl_mechanism(listener); !mechanism.empty())
    data["sasl.mechanism"] = mechanism;
  listeners::Properties java = data;
  // librdkafka knows no escapes, so it gets the authority by its path.
  std::string librdkafka;
  for (const auto& [key, value] : data) librdkafka += fmt::format("{}={}\n", key, value);
  if (listener.tls && !authority.empty()) {
    data["ca.crt"] = authority;
    java.insert({{"ssl.truststore.type", "PEM"}, {"ssl.truststore.certificates", authority}});
    librdkafka += "ssl.ca.location=/etc/kafka-client/ca.crt\n";
  }
  data["client.properties"] = listeners::write_properties(java);
  data["librdkafka.properties"] = librdkafka;
  return make_secret(context, fmt::format("{}-{}-client", context.spec.name, listener.name), data);
}

// A user's name may hold what an object's may not. The digest keeps such names apart.
std::string user_secret_name(const listeners::Spec& spec, const std::string& user) {
  std::string plain;
  for (const unsigned char c : user) plain += std::isalnum(c) != 0 ? static_cast<char>(std::tolower(c)) : '-';
  const bool unchanged = plain == user && !plain.ends_with('-');
  return fmt::format("{}-user-{}{}", spec.name, plain, unchanged ? "" : "-" + listeners::digest(user));
}

Manifest user_secret(const Context& context, const Authority& authority, const std::string& user) {
  const std::string name = user_secret_name(context.spec, user);
  Keyring keyring(context.world.secret_data(name));
  keyring.keep_issued("user.pem", authority,
                      {.subject = {user}, .lifetime = std::chrono::seconds(context.spec.certificate_seconds)},
                      context.world.now);
  const auto pair = split_pem(keyring.get("user.pem"));
  keyring.put("tls.crt", pair.certificate);
  keyring.put("tls.key", pair.key);
  return make_secret(context, name, keyring.data());
}

}  // namespace

std::string bootstrap_servers(const Record& record, const std::string& listener) {
  const ActiveListener& active = lookup(record.listeners, listener);
  std::string servers;
  for (const auto& endpoint : active.bootstrap) servers += (servers.empty() ? "" : ",") + to_string(endpoint);
  return active.published ? servers : "";
}

Manifests client_secrets(const Context& context, const Authorities& authorities, const Supplied& supplied) {
  const auto& spec = context.spec;
  const std::string own_authority = authorities.at(listeners_authority).bundle();
  Manifests secrets{
      make_secret(context, ca_secret_name(spec), {{"ca.crt", own_authority}}, Lifetime::retained)};
  for (const auto& listener : spec.listeners) {
    const std::string servers = bootstrap_servers(context.record, listener.name);
    if (servers.empty()) continue;
    secrets.push_back(listener_secret(
        context, listener, servers,
        listener.certificate.secret_name.empty() ? own_authority : supplied.authority(listener.name)));
  }
  if (issues_user_certificates(spec)) {
    for (const auto& user : spec.users)
      secrets.push_back(user_secret(context, authorities.at(clients_authority), user.name));
  }
  return secrets;
}

}  // namespace herald::cluster
