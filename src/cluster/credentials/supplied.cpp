#include "cluster/credentials/supplied.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/json.h"
#include "base/strings.h"
#include "cluster/credentials/keyring.h"

namespace herald::cluster {
namespace {

using listeners::Listener;

const StringMap& require_secret(const World& world, const std::string& name) {
  const Secret* secret = world.find_named<Secret>(Kind::secret, name);
  if (secret == nullptr) throw Error({"Secret/" + name, "it does not exist", "create it in this namespace"});
  return secret->data;
}

const std::string& require_key(const World& world, const std::string& name, const std::string& key) {
  const std::string& value = lookup(require_secret(world, name), key);
  if (value.empty()) throw Error({"Secret/" + name, "its key " + key + " is missing or empty", "set it"});
  return value;
}

std::string checked_bundle(const std::string& text, const std::string& name) {
  std::string bundle;
  for (const auto& certificate : pki::split_bundle(text)) bundle += certificate;
  if (bundle.empty() && !text.empty())
    throw Error({"Secret/" + name, "ca.crt holds no certificate", "give it in PEM form"});
  return bundle;
}

// The names that clients dial now, and that a new certificate must therefore keep.
Strings names_in_use(const Context& context, const Listener& listener) {
  Strings names;
  for (const auto& endpoint : lookup(context.record.listeners, listener.name).bootstrap)
    names.push_back(endpoint.host);
  for (const auto& broker : context.addresses.at(listener.name).brokers) {
    const auto* plan = context.stored_plan(broker.first);
    if (plan != nullptr) names.push_back(lookup(plan->addresses, listener.name).endpoint.host);
  }
  std::erase(names, "");
  return names;
}

StringMap read_certificate(const Context& context, const Listener& listener) {
  const World& world = context.world;
  const std::string& name = listener.certificate.secret_name;
  const std::string where = "Secret/" + name;
  const auto pair =
      pki::normalise(require_key(world, name, "tls.crt"), require_key(world, name, "tls.key"), where);
  const auto certificate = pki::inspect(pair.certificate);
  if (world.now >= certificate.not_after) throw Error({where, "its certificate has expired", "renew it"});
  if (world.now < certificate.not_before)
    throw Error({where, "its certificate is not valid yet", "wait, or check the issuer's clock"});
  for (const auto& host : names_in_use(context, listener)) {
    if (!pki::covers(pair.certificate, host)) {
      throw Error({where,
                   fmt::format("its certificate lacks the name {}, which clients of listener '{}' dial", host,
                               listener.name),
                   "issue it with that name"});
    }
  }
  return {{listener.name + ".pem", join_pem(pair)},
          {listener.name + ".ca.pem", checked_bundle(lookup(require_secret(world, name), "ca.crt"), name)}};
}

StringMap read_authentication(const Context& context, const Listener& listener) {
  const std::string& name = listener.authentication.secret_name;
  if (listener.authentication.type == "tls") {
    return {
        {listener.name + ".clients.pem", checked_bundle(require_key(context.world, name, "ca.crt"), name)}};
  }
  listeners::Properties settings;
  for (const auto& [key, value] : require_secret(context.world, name)) {
    const bool about_sasl = key.starts_with("sasl.") || key.find(".sasl.") != std::string::npos;
    if (!about_sasl || key == "sasl.enabled.mechanisms" || listener.authentication.config.contains(key)) {
      throw Error({"Secret/" + name,
                   fmt::format("its key {} is not a SASL setting, or is set by the listener already", key),
                   "name each key after a setting, such as plain.sasl.jaas.config"});
    }
    settings[key] = trimmed(value);
  }
  if (settings.empty())
    throw Error({"Secret/" + name, "it has no keys",
                 "name each key after a setting, such as plain.sasl.jaas.config"});
  return {{listener.name + ".properties", listeners::write_properties(settings)}};
}

Password read_password(const Context& context, const listeners::User& user) {
  const std::string& text = require_key(context.world, user.secret_name, user.secret_key);
  const auto refuse = [&](const char* cause, const char* remedy) {
    return Error(
        {"Secret/" + user.secret_name, fmt::format("the password of user {} {}", user.name, cause), remedy});
  };
  if (std::ranges::any_of(text, [](unsigned char c) { return std::iscntrl(c) != 0; })) {
    throw refuse("holds a line break or another control character",
                 "write it without one, as with printf or --from-literal");
  }
  if (Json::parse(dump(text)) != text)
    throw refuse("is not UTF-8 text", "use a password that clients can type");
  return {text, listeners::digest(context.record.salt + text)};
}

// Takes what `read` gives, or else what was accepted before under these keys. Returns the problem if there is
// neither.
std::string accept(const Context& context, const Listener& listener,
                   StringMap (*read)(const Context&, const Listener&), const Strings& suffixes,
                   Supplied& supplied) {
  try {
    supplied.accepted.merge(read(context, listener));
    return "";
  } catch (const Error& error) {
    supplied.problems.push_back(error.problem());
    const StringMap& before = context.world.secret_data(accepted_secret_name(context.spec));
    bool any = false;
    for (const auto& suffix : suffixes) {
      const auto found = before.find(listener.name + suffix);
      if (found != before.end()) any = supplied.accepted.insert(*found).second;
    }
    return any ? "" : error.what();
  }
}

void hold_addresses(listeners::ListenerAddresses& addresses,
                    const std::function<std::string(const std::string&)>& objection) {
  for (auto& [id, address] : addresses.brokers) {
    if (!address.endpoint) continue;
    address.waiting = objection(address.endpoint->host);
    if (!address.waiting.empty()) address.endpoint.reset();
  }
  std::erase_if(addresses.bootstrap, [&](const listeners::Endpoint& endpoint) {
    const std::string reason = objection(endpoint.host);
    if (!reason.empty()) addresses.bootstrap_waiting = reason;
    return !reason.empty();
  });
}

}  // namespace

Supplied check_supplied(Context& context) {
  Supplied supplied;
  for (const Listener& listener : context.spec.listeners) {
    std::string lacking;
    if (!listener.certificate.secret_name.empty()) {
      lacking = accept(context, listener, read_certificate, {".pem", ".ca.pem"}, supplied);
    }
    if (!listener.authentication.secret_name.empty() && lacking.empty()) {
      lacking = accept(context, listener, read_authentication, {".clients.pem", ".properties"}, supplied);
    }
    const std::string chain = split_pem(supplied.keystore(listener.name)).certificate;
    if (!chain.empty())
      supplied.expiries[listener.name] =
          std::chrono::floor<std::chrono::seconds>(pki::inspect(chain).not_after);
    hold_addresses(context.addresses.at(listener.name), [&](const std::string& host) {
      if (!lacking.empty() || chain.empty() || pki::covers(chain, host)) return lacking;
      return fmt::format("the certificate in Secret/{} lacks the name {}", listener.certificate.secret_name,
                         host);
    });
  }
  for (const auto& user : context.spec.users) {
    try {
      if (!user.secret_name.empty()) supplied.passwords[user.name] = read_password(context, user);
    } catch (const Error& error) {
      supplied.problems.push_back(error.problem());
    }
  }
  try {
    supplied.admin = read_admin_access(context);
  } catch (const Error& error) {
    supplied.problems.push_back(error.problem());
  }
  return supplied;
}

}  // namespace herald::cluster
