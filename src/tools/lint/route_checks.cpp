#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/strings.h"
#include "tools/lint/site.h"

namespace herald::lint {
namespace {

// Whether lint can tell where a port of this node leads.
bool is_checkable(const Container& container) {
  return container.node && !container.node->refused && container.node->listeners.broker &&
         container.node->knows(advertised_key);
}

bool knows_bound_ports(const Node& node) {
  return node.knows(listeners_key) && std::ranges::all_of(node.listeners.bound, [](const auto& listener) {
           return is_known_port(listener.port) && listener.port != 0;
         });
}

std::string address_text(const ListenerAddress& listener) {
  return listeners::format_listener(listener).substr(listener.name.size() + 3);
}

// Every host:port in a text.
std::vector<ListenerAddress> addresses_in(std::string_view text) {
  const auto in_host = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || contains("._-", {&c, 1});
  };
  std::vector<ListenerAddress> addresses;
  for (auto colon = text.find(':'); colon != std::string_view::npos; colon = text.find(':', colon + 1)) {
    auto begin = colon;
    while (begin > 0 && in_host(text[begin - 1])) --begin;
    const auto rest = text.substr(colon + 1);
    const auto port = whole_number(rest.substr(0, rest.find_first_not_of("0123456789")));
    const bool web =
        text.substr(0, begin).ends_with("http://") || text.substr(0, begin).ends_with("https://");
    if (port && begin < colon && !web)
      addresses.push_back({"", std::string(text.substr(begin, colon - begin)), *port});
  }
  return addresses;
}

class RouteCheck {
 public:
  RouteCheck(const Site& site, Findings& findings)
      : site_(site), findings_(findings), compose_(site.kind == Site::Kind::compose) {
    for (const auto& container : site.containers) {
      for (const auto& port : container.ports)
        publishers_.emplace(port.outside, std::pair(&container, port.inside));
      if (!container.node) others_may_publish_ = others_may_publish_ || !container.ports_known;
      ++sharing_[container.network];
    }
  }

  void run() {
    for (const auto& container : site_.containers) check_client(container);
    for (std::size_t index = 0; index < site_.containers.size(); ++index) {
      const Container& broker = site_.containers[index];
      if (!is_checkable(broker)) continue;
      const auto before = findings_.size();
      if (knows_bound_ports(*broker.node)) {
        for (const auto& listener : broker.node->listeners.advertised) check_listener(index, listener);
      }
      if (findings_.size() == before && !reported_.contains(&broker)) check_audience(index);
    }
  }

 private:
  void report(const Container& broker, Severity severity, const char* rule, std::string cause,
              std::string remedy, const ListenerAddress& corrected) {
    const Node& node = *broker.node;
    findings_.push_back(node.finding(severity, rule, advertised_key, std::move(cause), std::move(remedy),
                                     node.advertising(corrected)));
  }
  void report_port(const Container& broker, const PublishedPort& port, Severity severity,
                   const std::string& cause, int outside, int inside) {
    const bool same_outside = outside == port.outside;
    findings_.push_back(
        {port.place, severity, "published-port", port.field, broker.node->as_written(cause),
         fmt::format("send port {} to container port {}", outside, inside),
         compose_ ? fmt::format("\"{}:{}\"", outside, inside)
         : !same_outside
             ? fmt::format("{}: {}", port.field, outside)
             : fmt::format("{}: {}", port.field == "hostPort" ? "containerPort" : "targetPort", inside)});
  }

  const Route* own_route(std::size_t index, const std::string& host) const {
    const auto* routes = resolve(site_, site_.containers[index], host);
    return routes != nullptr && routes->contains(index) ? &routes->at(index) : nullptr;
  }

  // A container whose variables or command name a broker is its client.
  void check_client(const Container& client) {
    for (const auto& [name, setting] : client.environment) {
      const auto upper = upper_case(name);
      if (contains_any(upper, {"LISTENER", "QUORUM", "WAIT", "JMX", "ZOOKEEPER", "PROXY"})) continue;
      const bool about_kafka =
          contains_any(upper, {"BOOTSTRAP", "BROKER", "KAFKA"}) || contains(setting.value, "bootstrap");
      check_bootstrap(client, setting, about_kafka);
    }
    if (contains_any(client.command.value, {"bootstrap", "broker", "kafka.server", " -b "})) {
      check_bootstrap(client, client.command,
                      !contains_any(client.command.value, {"socat", "wait-for", "nc -z"}));
    }
  }

  void check_bootstrap(const Container& client, const Setting& setting, bool certain) {
    for (const auto& address : addresses_in(setting.value)) {
      const Container* broker = nullptr;
      int port = address.port;
      if (const auto* routes = resolve(site_, client, address.host)) {
        for (auto route = routes->begin(); route != routes->end() && broker == nullptr; ++route) {
          if (!site_.containers[route->first].node) continue;
          broker = &site_.containers[route->first];
          if (const auto& ports = route->second.ports) port = ports->contains(port) ? ports->at(port) : 0;
        }
      } else if (address.host == "host.docker.internal" && publishers_.contains(port)) {
        std::tie(broker, port) = publishers_.at(port);
      }
      if (broker == nullptr || !is_checkable(*broker) || broker->network == client.network ||
          client.network == host_network) {
        continue;
      }
      const Node& node = *broker->node;
      const ListenerAddress* landing = node.bound_on(port);
      // With its bound ports unknown, a broker that has one listener is still reached through that one.
      const auto& all = node.listeners.advertised;
      const ListenerAddress* handed = landing != nullptr ? node.advertised(landing->name)
                                      : !node.knows(listeners_key) && all.size() == 1 ? all.data()
                                                                                      : nullptr;
      const auto dialled = fmt::format("{} dials {}:{}", client.name, address.host, address.port);
      if (handed != nullptr && is_loopback(handed->host)) {
        if (certain && !reported_.insert(broker).second) return;
        report(*broker, certain ? Severity::error : Severity::warning, "loopback-advertised",
               fmt::format("{} and is then sent to {}, which is its own container", dialled,
                           address_text(*handed)),
               "advertise a name that containers can reach, and keep localhost on a listener of its own",
               {handed->name, address.host, address.port});
        return;
      }
      if (landing == nullptr && certain && knows_bound_ports(node) && port != 0 &&
          contains_any(upper_case(setting.name), {"BOOTSTRAP", "BROKER"})) {
        findings_.push_back({setting.place, Severity::warning, "client-port", setting.name,
                             fmt::format("{}, where {} has no listener", dialled, broker->name),
                             "use the port of the listener meant for containers",
                             fmt::format("{}:{}", address.host, node.listeners.bound.front().port)});
        return;
      }
    }
  }

  void check_listener(std::size_t index, const ListenerAddress& listener) {
    const Container& broker = site_.containers[index];
    const Node& node = *broker.node;
    const ListenerAddress* bound = node.bound(listener.name);
    if (bound == nullptr || !is_known_port(listener.port) || listener.port == 0) return;
    const bool isolated = site_.kind != Site::Kind::machines && broker.network != host_network;
    const auto before = findings_.size();
    if (isolated) check_named_route(index, listener, *bound);
    if (isolated && broker.ports_known && findings_.size() == before)
      check_published(index, listener, *bound);
    if (findings_.size() != before) return;

    const bool published =
        compose_ && std::ranges::count(broker.ports, bound->port, &PublishedPort::inside) > 0;
    if (is_loopback(bound->host) && (!is_loopback(listener.host) || (isolated && published))) {
      auto list = node.listeners.bound;
      std::ranges::find(list, *bound)->host = "0.0.0.0";
      // A proxy beside the broker could carry clients the last step.
      findings_.push_back(node.finding(
          isolated && sharing_[broker.network] == 1 && is_known_host(listener.host) ? Severity::error
                                                                                    : Severity::warning,
          "loopback-bound", listeners_key,
          fmt::format("{} binds only {}, so clients from outside this {} cannot connect", listener.name,
                      bound->host, isolated ? "container" : "machine"),
          "bind every interface", listeners::format_listener_list(list)));
    } else if (isolated && sharing_[broker.network] == 1 && is_loopback(listener.host) &&
               listener.port != bound->port && listener.name == node.listeners.inter_broker &&
               node.knows("inter.broker.listener.name")) {
      // ZooKeeper's controller sends metadata to its own broker over this address.
      report(broker, node.listeners.zookeeper ? Severity::error : Severity::warning, "advertised-port",
             fmt::format("{} dial {}, but inside the container {} is on port {}",
                         node.listeners.zookeeper ? "the broker and its controller"
                                                  : "transactions and tools in the container",
                         address_text(listener), listener.name, bound->port),
             "bind and publish the advertised port, or add a listener for brokers",
             {listener.name, listener.host, bound->port});
    }
  }

  // An advertised name that the files themselves define.
  void check_named_route(std::size_t index, const ListenerAddress& listener, const ListenerAddress& bound) {
    const Container& broker = site_.containers[index];
    const Node& node = *broker.node;
    const auto* routes = resolve(site_, broker, listener.host);
    const bool inter_broker = listener.name == node.listeners.inter_broker;
    if (routes == nullptr) {
      const bool bare = !listener.host.empty() && listener.host.find_first_of(".:") == std::string::npos;
      if (compose_ && inter_broker && bare && broker.ports_known && is_known_host(listener.host) &&
          !is_loopback(listener.host)) {
        report(broker, Severity::warning, "advertised-host",
               fmt::format("no service is named {}, so containers fail unless DNS knows it", listener.host),
               "advertise the service's name", {listener.name, broker.name, listener.port});
      }
      return;
    }
    if (!routes->contains(index)) {
      const Container& other = site_.containers[routes->begin()->first];
      if (!other.node || other.network == broker.network || !compose_) return;
      report(broker, Severity::error, "advertised-host",
             fmt::format("{} advertises {}, which is another Kafka node", broker.name, listener.host),
             "advertise its own name", {listener.name, broker.name, listener.port});
      return;
    }
    const auto& ports = routes->at(index).ports;
    const bool served = !ports || ports->contains(listener.port);
    const int arrives = !ports ? listener.port : served ? ports->at(listener.port) : 0;
    if (arrives == bound.port || (served && (arrives == 0 || sharing_[broker.network] > 1))) return;
    // Clients outside may resolve the name to the host, and come in through a published port.
    const bool from_outside = std::ranges::any_of(broker.ports, [&](const auto& port) {
      return port.outside == listener.port && port.inside == bound.port;
    });
    if ((from_outside && !inter_broker) || !broker.ports_known) return;
    int right = bound.port;
    for (const auto& [outside, inside] : ports.value_or(std::map<int, int>{}))
      right = inside == bound.port ? outside : right;
    const ListenerAddress* landing = node.bound_on(arrives);
    const bool works_alone = from_outside && !node.listeners.zookeeper;
    report(broker, works_alone ? Severity::warning : Severity::error, "advertised-port",
           fmt::format("{} is bound on port {}, but {} leads containers to {}", listener.name, bound.port,
                       address_text(listener),
                       !served              ? "a port that the Service lacks"
                       : landing == nullptr ? fmt::format("port {}, where nothing listens", arrives)
                                            : "listener " + landing->name),
           "advertise the port that leads to this listener", {listener.name, listener.host, right});
  }

  // An address for clients outside, against the published ports.
  void check_published(std::size_t index, const ListenerAddress& listener, const ListenerAddress& bound) {
    const Container& broker = site_.containers[index];
    const Node& node = *broker.node;
    if (listener.host.empty() || resolve(site_, broker, listener.host) != nullptr ||
        contains(listener.host, ".svc"))
      return;
    const bool local = compose_ && (is_loopback(listener.host) || listener.host == "host.docker.internal");
    const PublishedPort* dialled = nullptr;
    const PublishedPort* leading = nullptr;
    for (const auto& port : broker.ports) {
      if (port.outside == listener.port && port.inside == bound.port) return;
      if (port.outside == listener.port) dialled = &port;
      if (port.inside == bound.port) leading = &port;
    }
    // Without a published port, an equal one means that clients come to the container itself.
    const bool direct = listener.port == bound.port && (!compose_ || !is_loopback(listener.host));
    if (sharing_[broker.network] > 1 || (!compose_ && is_loopback(listener.host))) return;
    const auto handed = address_text(listener);
    if (dialled != nullptr) {
      const ListenerAddress* landing = node.bound_on(dialled->inside);
      const ListenerAddress* other = landing == nullptr ? nullptr : node.advertised(landing->name);
      // Two hosts may use one port number, each for its own listener.
      if (other != nullptr && other->port == listener.port && own_route(index, other->host) == nullptr)
        return;
      report_port(
          broker, *dialled, local || !direct ? Severity::error : Severity::warning,
          fmt::format("clients of {} dial {}, which lands on {}", listener.name, handed,
                      landing == nullptr ? fmt::format("port {}, where nothing listens", dialled->inside)
                      : other == nullptr
                          ? "listener " + landing->name
                          : fmt::format("{} and hands them {}", other->name, address_text(*other))),
          listener.port, bound.port);
      return;
    }
    const auto publisher = publishers_.find(listener.port);
    const bool proxied =
        publisher == publishers_.end() ? others_may_publish_ : !publisher->second.first->node;
    if (proxied) return;
    if (leading != nullptr) {
      // A port chosen at run time is often published only for the sake of it.
      const bool certain = local && (leading->outside != 0 || broker.ports.size() == 1);
      report_port(
          broker, *leading, certain ? Severity::error : Severity::warning,
          fmt::format(
              "clients that come through {} are sent on to {}, a port that does not lead here{}",
              leading->outside == 0 ? "a port chosen at run time" : fmt::format("port {}", leading->outside),
              handed, local ? "" : " unless something else forwards it"),
          listener.port, bound.port);
    } else if (local) {
      check_unpublished(index, listener, bound);
    }
  }

  void check_unpublished(std::size_t index, const ListenerAddress& listener, const ListenerAddress& bound) {
    const Container& broker = site_.containers[index];
    const Node& node = *broker.node;
    const PublishedPort* stray = nullptr;
    for (const auto& port : broker.ports) {
      const ListenerAddress* landing = node.bound_on(port.inside);
      const ListenerAddress* other = landing == nullptr ? nullptr : node.advertised(landing->name);
      if (other == nullptr) continue;
      if (!other->host.empty() && own_route(index, other->host) == nullptr) return;
      stray = &port;
    }
    if (stray != nullptr) {
      const auto* other = node.advertised(node.bound_on(stray->inside)->name);
      report_port(
          broker, *stray, Severity::error,
          fmt::format("the published port lands on {}, which hands clients on the host {}; {} is meant for "
                      "them and is not published",
                      other->name, address_text(*other), listener.name),
          listener.port, bound.port);
    } else if (!reported_.contains(&broker)) {
      findings_.push_back(
          {broker.place, Severity::warning, "published-port", "ports",
           fmt::format("{} advertises {}, which is not published, so clients on the host fail", listener.name,
                       address_text(listener)),
           "publish it", fmt::format("\"{}:{}\"", listener.port, bound.port)});
    }
  }

  // Nothing is wrong for sure, but a whole kind of client is left out.
  void check_audience(std::size_t index) {
    const Container& broker = site_.containers[index];
    const auto& all = broker.node->listeners.advertised;
    if (all.empty()) return;
    const bool machines = site_.kind == Site::Kind::machines;
    if (std::ranges::all_of(all, is_loopback, &ListenerAddress::host)) {
      report(broker, Severity::warning, "loopback-only",
             fmt::format("only loopback is advertised, so clients {} fail",
                         machines   ? "on other machines"
                         : compose_ ? "in other containers or on other machines"
                                    : "in other pods"),
             "if there are any, advertise a name that they can reach",
             {all[0].name, compose_ ? broker.name : "HOST", all[0].port});
      return;
    }
    const auto inside_only = [&](const auto& listener) {
      return listener.host.empty() || own_route(index, listener.host);
    };
    if (!std::ranges::all_of(all, inside_only)) return;
    for (const auto& port : broker.ports) {
      const ListenerAddress* landing = broker.node->bound_on(port.inside);
      const ListenerAddress* handed = landing == nullptr ? nullptr : broker.node->advertised(landing->name);
      if (handed == nullptr) continue;
      findings_.push_back(broker.node->finding(
          Severity::warning, "internal-only", advertised_key,
          fmt::format(
              "clients that come through the published port are sent on to {}, which resolves only {}",
              handed->host.empty() ? "the container's name" : handed->host,
              compose_ ? "in containers" : "in the cluster"),
          "add a listener for them, on a port of its own",
          fmt::format("{},OUTSIDE://{}:PORT", listeners::format_listener_list(all),
                      compose_ ? "localhost" : "HOST")));
      return;
    }
  }

  const Site& site_;
  Findings& findings_;
  bool compose_;
  std::map<int, std::pair<const Container*, int>> publishers_;  // by outside port, with the inside one
  bool others_may_publish_ = false;
  std::map<std::string, int> sharing_;  // containers by network
  std::set<const Container*> reported_;
};

}  // namespace

const std::map<std::size_t, Route>* resolve(const Site& site, const Container& from,
                                            const std::string& host) {
  const auto find = [&site](const std::string& name) {
    const auto found = site.names.find(name);
    return found == site.names.end() ? nullptr : &found->second;
  };
  std::string name = lower_case(host);
  if (site.kind != Site::Kind::kubernetes) return find(name);
  name.erase(std::min({name.find(".svc."), name.ends_with(".svc") ? name.size() - 4 : name.size()}));
  if (const auto* routes = find(contains(name, ".") ? name : name + '.' + from.scope)) return routes;
  // A pod's name under a headless Service.
  if (!contains(name, ".")) return nullptr;
  name.erase(0, name.find('.') + 1);
  const auto* routes = find(contains(name, ".") ? name : name + '.' + from.scope);
  return routes != nullptr && !routes->begin()->second.ports ? routes : nullptr;
}

void check_routes(const Site& site, Findings& findings) { RouteCheck(site, findings).run(); }

}  // namespace herald::lint
