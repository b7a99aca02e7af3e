#include "tools/render/machines.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/strings.h"
#include "listeners/listener_type.h"
#include "listeners/names.h"
#include "listeners/schema.h"
#include "listeners/settings.h"
#include "listeners/validate_rules.h"
#include "tools/render/inputs.h"

namespace herald::render {
namespace {

using namespace listeners;

void check_hosts(const char* option, const Strings& hosts, std::size_t most) {
  if (hosts.size() > most) {
    throw Error(
        {option, fmt::format("{} hosts are too many", hosts.size()), fmt::format("give at most {}", most)});
  }
  std::set<std::string> seen;
  for (const std::string& host : hosts) {
    if (!is_dialable(host)) {
      throw Error({option, fmt::format("'{}' is not a host that a client can dial", host),
                   "give names or IP addresses with no scheme, port or brackets"});
    }
    if (!seen.insert(lower_case(host)).second) {
      throw Error(
          {option, host + " is listed twice", "all bind the same ports, so give each a machine of its own"});
    }
  }
}

Spec sized_for(Spec spec, const Machines& machines) {
  const int brokers = static_cast<int>(machines.brokers.size());
  spec.brokers.replicas = brokers;
  spec.combined = machines.controllers.empty();
  if (!spec.combined) {
    spec.controllers.replicas = static_cast<int>(machines.controllers.size());
  } else if (spec.controllers.replicas > brokers) {
    // An even voter adds a way to fail, and tolerates no more failures.
    spec.controllers.replicas = brokers % 2 == 0 ? brokers - 1 : brokers;
  }
  return spec;
}

const std::string& machine_of(const Machines& machines, int id) {
  return id >= first_controller_id ? machines.controllers.at(id - first_controller_id)
                                   : machines.brokers.at(id);
}

// A machine is a node with one broker and one address, so each listener becomes a hostPort. One that is
// reached through tunnels is that too, with its forwarded ports as overrides: the bastion dials it from
// another machine.
Listener on_machines(Listener listener, int brokers) {
  if (type_of(listener).loopback) {
    if (listener.advertised_host.empty()) listener.advertised_host = "localhost";
    for (int id = 0; id < brokers; ++id) {
      int& port = listener.brokers[id].port;
      if (port == 0)
        port = listener.advertised_port != 0 ? listener.advertised_port : listener.base_port + id;
    }
  }
  listener.type = "hostPort";
  listener.base_port = 0;
  listener.node_address = {};
  return listener;
}

void use_static_quorum(const Spec& spec, const Machines& machines, Node& node) {
  Strings voters;
  for (int i = 0; i < spec.controllers.replicas; ++i) {
    const int id = spec.combined ? i : first_controller_id + i;
    voters.push_back(fmt::format("{}@{}", id, to_string({machine_of(machines, id), controller_port})));
  }
  node.settings["controller.quorum.voters"] = joined(voters, ",");

  node.settings.erase("advertised.listeners");
  if (is_controller(spec, node.id))
    advertise(node.settings, controller_listener, {node.name, controller_port});
  if (is_broker(spec, node.id)) advertise(node.settings, replication_listener, {node.name, replication_port});
  for (const auto& [name, address] : node.addresses) {
    if (address.endpoint) advertise(node.settings, name, *address.endpoint);
  }
}

void drop_internal_tls(Properties& settings) {
  Strings protocols = split_at(settings["listener.security.protocol.map"], ',');
  for (const std::string_view name : {controller_listener, replication_listener}) {
    const std::string prefix = setting_prefix(name);
    std::erase_if(settings, [&](const auto& setting) { return setting.first.starts_with(prefix); });
    std::ranges::replace(protocols, fmt::format("{}:SSL", name), fmt::format("{}:PLAINTEXT", name));
  }
  settings["listener.security.protocol.map"] = joined(protocols, ",");
}

// Moves the key stores and trust stores to the machine's folder, and says what each must hold.
void place_certificates(const Spec& spec, const Machines& machines, Node& node) {
  const std::string in_pod = fmt::format("{}/", files_directory);
  std::string folder = machines.certificate_directory;
  if (!folder.ends_with('/')) folder += '/';
  for (auto& [key, value] : node.settings) {
    if (key.starts_with("listener.name.") && key.ends_with("store.location") && value.starts_with(in_pod)) {
      value.replace(0, in_pod.size(), folder);
    }
  }
  const auto note = [&](const std::string& file, const std::string& content) {
    node.notes.push_back(fmt::format("{}{}: {}", folder, file, content));
  };
  if (!machines.plaintext_internal) {
    note(internal_keystore,
         "a PKCS#8 key and a certificate for " + node.name + ", for server and client use");
    note(internal_truststore, "the authority of those certificates, which must sign no client's");
  }
  for (const Listener& listener : spec.listeners) {
    const auto address = node.addresses.find(listener.name);
    if (!listener.tls || address == node.addresses.end() || !address->second.endpoint) continue;
    note(keystore_file(listener.name),
         "a PKCS#8 key and a certificate for " + address->second.endpoint->host);
    if (listener.authentication.type == "tls") note(truststore_file(listener.name), "the clients' authority");
  }
}

std::string ssh_command(const Listener& listener, const Machines& machines, const std::vector<Node>& nodes) {
  std::string command = "ssh -N -o ExitOnForwardFailure=yes";
  for (const Node& node : nodes) {
    const auto address = node.addresses.find(listener.name);
    if (address == node.addresses.end() || !address->second.endpoint) continue;
    const std::string forward =
        to_string(*address->second.endpoint) + ":" + to_string({node.name, listener.port});
    // A shell would take the brackets of an IPv6 address for a pattern.
    command += forward.find('[') == std::string::npos ? " -L " + forward : " -L '" + forward + "'";
  }
  return command + " " + (machines.bastion.empty() ? "BASTION" : machines.bastion);
}

void describe_network(const Spec& spec, const Machines& machines, Rendering& rendering) {
  const std::string brokers = joined(machines.brokers, ", ");
  const std::string bastion =
      machines.bastion.empty() ? "the bastion" : machines.bastion.substr(machines.bastion.find('@') + 1);
  for (const Listener& listener : spec.listeners) {
    const bool tunnelled = type_of(listener).loopback;
    if (tunnelled) rendering.tunnels[listener.name] = ssh_command(listener, machines, rendering.nodes);
    rendering.firewall.push_back(
        {tunnelled ? bastion : "clients", brokers, listener.port, "listener " + listener.name});
  }
  if (!rendering.tunnels.empty()) rendering.firewall.push_back({"clients", bastion, 22, "ssh"});
  rendering.firewall.push_back({"brokers", brokers, replication_port, "replication"});
  const Strings& voters = spec.combined ? machines.brokers : machines.controllers;
  rendering.firewall.push_back({spec.combined ? "brokers" : "brokers and controllers",
                                joined({voters.begin(), voters.begin() + spec.controllers.replicas}, ", "),
                                controller_port, "the quorum"});
}

}  // namespace

std::vector<Problem> check_for_machines(const Spec& spec, const Machines& machines) {
  check_hosts("--hosts", machines.brokers, max_brokers);
  check_hosts("--controller-hosts", machines.controllers, 9);
  if (!machines.bastion.empty() &&
      (!is_word(machines.bastion, "._-@:") || machines.bastion.starts_with('-'))) {
    throw Error({"--bastion", "not a destination for ssh", "write HOST or USER@HOST"});
  }
  if (spec.existing) {
    return {{"spec.existing", "this names a StatefulSet, and --hosts renders for machines",
             "leave out one of the two"}};
  }

  std::vector<Problem> problems = validate(sized_for(spec, machines));
  for (std::size_t i = 0; i < spec.listeners.size(); ++i) {
    const Listener& listener = spec.listeners[i];
    const Verdict verdict{fmt::format("spec.listeners[{}]", i), problems};
    verdict.require(
        type_of(listener).broker_service.empty(), "type",
        fmt::format("a {} listener gets its addresses from Kubernetes", listener.type),
        "on machines use internal, hostPort or localhost, with advertisedHost for any other address");
    verdict.require(!type_of(listener).loopback || listener.insecure ||
                        (listener.tls && !listener.authentication.type.empty()),
                    "", "on machines a localhost listener binds every interface, for the bastion to reach it",
                    "set tls: true and authentication, or accept the risk with insecure: true");
  }
  return problems;
}

Rendering render_machines(const Spec& spec, const Machines& machines) {
  const Spec sized = sized_for(spec, machines);
  const int brokers = sized.brokers.replicas;
  Spec placed = sized;
  for (Listener& listener : placed.listeners) listener = on_machines(listener, brokers);
  Facts facts;
  for (int id = 0; id < brokers; ++id) {
    const std::string& host = machines.brokers[id];
    facts.nodes[id] = std::make_shared<NodeFacts>(NodeFacts{.name = host, .addresses = {{"Hostname", host}}});
  }

  Rendering rendering = render_cluster(placed, facts, brokers, Place::machines);
  for (Node& node : rendering.nodes) {
    node.name = machine_of(machines, node.id);
    for (auto& [name, address] : node.addresses) address.source.clear();
    use_static_quorum(sized, machines, node);
    if (machines.plaintext_internal) drop_internal_tls(node.settings);
    place_certificates(sized, machines, node);
  }
  describe_network(sized, machines, rendering);
  if (sized.combined && !spec.combined) {
    rendering.notes.emplace_back(
        "The first brokers also vote. Name dedicated controllers with --controller-hosts.");
  }
  rendering.notes.emplace_back("Add log.dirs, and an authorizer if clients are not to have every right.");
  return rendering;
}

}  // namespace herald::render
