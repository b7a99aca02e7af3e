#include "cluster/credentials/issuing.h"

#include <algorithm>

#include "cluster/identity.h"
#include "listeners/listener_type.h"
#include "listeners/names.h"
#include "listeners/node_settings.h"
#include "listeners/settings.h"

namespace herald::cluster {
namespace {

using std::chrono::seconds;

bool takes_issued_clients(const listeners::Listener& listener) {
  return listener.authentication.type == "tls" && listener.authentication.secret_name.empty();
}

// Whether every node's Secret has this bundle, and every Kafka has loaded that Secret.
bool internal_is_taken_up(const Context& context, const Authority& authority) {
  return std::ranges::all_of(node_ids(context.spec, context.record), [&](int id) {
    const Pod* pod = context.pod(id);
    if (pod == nullptr || !pod->report) return !context.record.joined.contains(id);
    const StringMap& files = context.stored_files(id);
    return lookup(files, listeners::internal_truststore) == authority.bundle() &&
           pod->report->internal_files == listeners::internal_files_digest(files) &&
           (pod->ready || !context.record.joined.contains(id));
  });
}

bool listener_files_are_loaded(const Context& context) {
  return std::ranges::all_of(node_ids(context.spec, context.record), [&](int id) {
    const Pod* pod = context.pod(id);
    return pod == nullptr || !pod->report ||
           pod->report->listener_files == listeners::listener_files_digest(context.stored_files(id));
  });
}

// What is still trusted of an authority whose Secret is gone. It signs no more, and is replaced by the usual
// steps.
std::string surviving_bundle(const Context& context, const std::string& name) {
  if (name == listeners_authority)
    return lookup(context.world.secret_data(ca_secret_name(context.spec)), "ca.crt");
  std::string file = listeners::internal_truststore;
  if (name == clients_authority)
    file =
        listeners::truststore_file(std::ranges::find_if(context.spec.listeners, takes_issued_clients)->name);
  for (const int id : node_ids(context.spec, context.record)) {
    if (const auto& bundle = lookup(context.stored_files(id), file); !bundle.empty()) return bundle;
  }
  return "";
}

Leaf listener_leaf(const Context& context, const listeners::Listener& listener, const NodePlans& plans) {
  const auto& spec = context.spec;
  const int id = plans.wanted.node_id;
  const Pod* pod = context.pod(id);
  Leaf leaf{.subject = {listeners::pod_name(spec, id), spec.name},
            .names = {listener.certificate.extra_names.begin(), listener.certificate.extra_names.end()},
            .lifetime = seconds(spec.certificate_seconds),
            .keep_names = pod != nullptr && pod->report &&
                          pod->report->revision.addresses != plans.wanted.revision.addresses};
  for (const auto* plan : {&plans.wanted, &plans.current})
    leaf.names.insert(lookup(plan->addresses, listener.name).endpoint.host);
  for (const auto& endpoint : lookup(context.record.listeners, listener.name).bootstrap)
    leaf.names.insert(endpoint.host);
  if (listeners::type_of(listener).loopback) leaf.names.insert("127.0.0.1");
  if (listeners::has_bootstrap_service(listener) && !listeners::type_of(listener).outside) {
    // Clients in the cluster lean on the search path, and the name that they typed is the one that is
    // checked.
    const std::string service = listeners::bootstrap_entry_name(spec, listener);
    leaf.names.insert(
        {service, service + "." + spec.namespace_name, service + "." + spec.namespace_name + ".svc"});
  }
  leaf.names.erase("");
  return leaf;
}

}  // namespace

bool issues_user_certificates(const listeners::Spec& spec) {
  return std::ranges::any_of(spec.listeners, takes_issued_clients);
}

Authorities keep_authorities(const Context& context, std::vector<Problem>& problems) {
  const auto& spec = context.spec;
  const World& world = context.world;
  const StringMap& stored = world.secret_data(authorities_secret_name(spec));
  Authorities authorities = read_authorities(stored);
  authorities.try_emplace(listeners_authority);
  if (!spec.existing) authorities.try_emplace(internal_authority);
  if (issues_user_certificates(spec)) authorities.try_emplace(clients_authority);

  const seconds lifetime(spec.authority_seconds);
  for (auto& [name, authority] : authorities) {
    if (stored.empty() && !context.record.joined.empty()) {
      authority.current = {{.certificate = surviving_bundle(context, name)}, world.now, world.now + lifetime};
    }
    Renewal renewal{
        .name = spec.name + " " + name, .lifetime = lifetime, .request = world.cluster->rotation_request};
    if (name != internal_authority)
      renewal.overlap = std::min(lifetime / 6, seconds(spec.certificate_seconds) / 3);
    if (authority.rotating()) {
      renewal.taken_up = name == internal_authority ? internal_is_taken_up(context, authority)
                                                    : listener_files_are_loaded(context);
    }
    renew(authority, renewal, world.now);
    if (authority.current.pair.key.empty()) {
      problems.push_back({"Secret/" + authorities_secret_name(spec),
                          "the key of the " + name + " authority was lost",
                          "restore the Secret, or wait for the new authority to take over"});
    }
  }
  return authorities;
}

Keyring node_files(const Context& context, const Authorities& authorities, const Supplied& supplied,
                   const NodePlans& plans) {
  const auto& spec = context.spec;
  const int id = plans.wanted.node_id;
  Keyring keyring(context.stored_files(id));
  std::set<std::string> needed;
  if (!spec.existing) {
    const Authority& authority = authorities.at(internal_authority);
    Leaf leaf{.subject = {listeners::pod_name(spec, id), "Herald"}, .names = {plans.wanted.host}};
    if (!listeners::is_broker(spec, id)) leaf.names.insert(listeners::quorum_host(spec, context.facts));
    keyring.keep_issued(listeners::internal_keystore, authority, leaf, context.world.now);
    keyring.put(listeners::internal_truststore, authority.bundle());
    needed = {listeners::internal_keystore, listeners::internal_truststore};
  } else if (const auto& admin = supplied.admin) {
    const listeners::Endpoint own{plans.wanted.host, admin->port};
    keyring.put(listeners::admin_key, admin->properties + "\n\nbootstrap.servers=" + to_string(own) + "\n");
    needed = {listeners::admin_key};
  }
  for (const auto* plan : {&plans.wanted, &plans.current}) {
    for (const auto& [name, address] : plan->addresses) {
      needed.insert({listeners::keystore_file(name), listeners::truststore_file(name),
                     lookup(plan->secret_settings, name)});
    }
  }
  for (const auto& [name, address] : plans.wanted.addresses) {
    const listeners::Listener& listener = *context.listener(name);
    const auto put_if_known = [&keyring](const std::string& file, const std::string& text) {
      if (!text.empty()) keyring.put(file, text);
    };
    if (listener.tls && listener.certificate.secret_name.empty()) {
      keyring.keep_issued(listeners::keystore_file(name), authorities.at(listeners_authority),
                          listener_leaf(context, listener, plans), context.world.now);
    }
    put_if_known(listeners::keystore_file(name), supplied.keystore(name));
    put_if_known(listeners::truststore_file(name), takes_issued_clients(listener)
                                                       ? authorities.at(clients_authority).bundle()
                                                       : supplied.client_authority(name));
    put_if_known(lookup(plans.wanted.secret_settings, name), supplied.settings(name));
  }
  keyring.keep_only(needed);
  return keyring;
}

}  // namespace herald::cluster
