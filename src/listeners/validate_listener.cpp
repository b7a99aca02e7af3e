#include <fmt/format.h>

#include <algorithm>

#include "base/address.h"
#include "base/strings.h"
#include "listeners/host.h"
#include "listeners/listener_type.h"
#include "listeners/names.h"
#include "listeners/template.h"
#include "listeners/validate_rules.h"

namespace herald::listeners {
namespace {

using Trait = bool (*)(const ListenerType&);

bool has_broker_service(const ListenerType& type) { return !type.broker_service.empty(); }
bool has_any_service(const ListenerType& type) { return !type.bootstrap_service.empty(); }
bool is_balanced(const ListenerType& type) { return type.broker_service == "LoadBalancer"; }
bool has_node_ports(const ListenerType& type) {
  return is_balanced(type) || type.broker_service == "NodePort";
}
bool has_dialled_service(const ListenerType& type) { return has_broker_service(type) && type.route.empty(); }
bool is_on_node_address(const ListenerType& type) {
  return type.host_port || type.broker_service == "NodePort";
}
bool has_gateway(const ListenerType& type) { return type.route.ends_with("Route"); }
bool has_class(const ListenerType& type) { return is_balanced(type) || type.route == "Ingress"; }
bool is_routed_by_name(const ListenerType& type) {
  return type.route == "TLSRoute" || type.route == "Ingress";
}
bool is_on_network(const ListenerType& type) { return !type.loopback; }
bool has_port_per_broker(const ListenerType& type) {
  return type.loopback || (has_broker_service(type) && !is_routed_by_name(type));
}

bool mentions(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// The text with each placeholder that has a value there replaced by a word.
std::string with_sample_values(const std::string& text, bool for_broker) {
  static const Spec spec{.name = "x", .namespace_name = "x"};
  static const Facts facts{
      .nodes = {{0, std::make_shared<NodeFacts>(
                        NodeFacts{.name = "x", .labels = {{"topology.kubernetes.io/zone", "x"}}})}}};
  return expand(text, spec, for_broker ? std::optional(0) : std::nullopt, facts).value_or(text);
}

// Braces around anything but a word, as in JSON, are plain text.
bool has_placeholder(std::string_view text) {
  constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  for (auto open = text.find('{'); open != std::string_view::npos; open = text.find('{', open + 1)) {
    const auto close = text.find_first_not_of(letters, open + 1);
    if (close != std::string_view::npos && close > open + 1 && text[close] == '}') return true;
  }
  return false;
}

bool is_cidr(const std::string& text) {
  const auto slash = text.find('/');
  const std::string bits = slash == std::string::npos ? "" : text.substr(slash + 1);
  return !bits.empty() && bits.size() <= 3 && bits.find_first_not_of(decimal_digits) == std::string::npos &&
         !ip_family(text.substr(0, slash)).empty() && in_cidr(text.substr(0, slash), text);
}

class ListenerRules {
 public:
  ListenerRules(const Spec& spec, const Listener& listener, const Verdict& verdict)
      : spec_(spec), listener_(listener), type_(type_of(listener)), verdict_(verdict) {}

  void check_identity() const {
    const std::string& name = listener_.name;
    validate_name(name, verdict_);
    verdict_.require(name != "broker" && name != "controller" && name != "replication", "name",
                     "Herald uses the names broker, controller and replication itself", "choose another");
    const std::string service = bootstrap_entry_name(spec_, listener_);
    verdict_.require(service.size() <= 63, "name",
                     fmt::format("the Service name {} would pass 63 characters", service),
                     "shorten the name of the cluster or of the listener");
    verdict_.require(listener_.port < sidecar_port || listener_.port > replication_port, "port",
                     "Herald uses ports 9089 to 9091 for its sidecar, controllers and replication",
                     "choose another");
  }

  void check_security() const {
    const bool outside = type_.outside || !listener_.bootstrap.external_ips.empty() ||
                         std::ranges::any_of(listener_.brokers, [](const auto& broker) {
                           return !broker.second.external_ips.empty();
                         });
    verdict_.require(
        !outside || listener_.insecure || (listener_.tls && !listener_.authentication.type.empty()), "",
        "this listener can be reached from outside the cluster",
        "set tls: true and authentication, or accept the risk with insecure: true");
    verdict_.require(listener_.tls || listener_.authentication.type != "tls", "authentication",
                     "client certificates need TLS", "set tls: true");
    verdict_.require(listener_.tls || listener_.certificate == Certificate{}, "certificate",
                     "a certificate needs TLS", "set tls: true, or remove it");
    for (const std::string& name : listener_.certificate.extra_names) {
      verdict_.require(
          !ip_family(name).empty() || is_word(name.substr(name.starts_with("*.") ? 2 : 0), "._-"),
          "certificate.extraNames", "not a DNS name or an IP address", "write one with no scheme or port");
    }
  }

  void check_authentication() const {
    const auto& [type, mechanism, config, secret_name] = listener_.authentication;
    const Verdict verdict = verdict_.below("authentication");
    const bool custom = type == "custom";
    verdict.require(custom != mechanism.empty(), "mechanism",
                    "type custom needs a SASL mechanism, and no other type takes one",
                    "set both, such as custom with PLAIN, or neither");
    verdict.require(
        mechanism.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-") == std::string::npos,
        "mechanism", "not the name of a SASL mechanism",
        "write one in upper case, such as PLAIN or OAUTHBEARER");
    verdict.require(secret_name.empty() || custom || type == "tls", "secretName",
                    "applies only to types custom and tls", "name SCRAM passwords in spec.users");
    verdict.require(config.empty() || custom, "config", "applies only to authentication of type custom",
                    "remove it, or change the type");
    validate_setting_keys(config, verdict);

    bool has_validator = false;
    bool skips_signatures = false;
    for (const auto& [key, value] : config) {
      verdict.require(!key.starts_with("ssl.keystore.") && !key.starts_with("ssl.truststore.") &&
                          key != "ssl.principal.mapping.rules" && key != "principal.builder.class",
                      fmt::format("config[{}]", key),
                      "Herald owns key stores, trust stores and the mapping to principals",
                      "remove it, and use certificate.secretName for a certificate of your own");
      has_validator |= key == "oauthbearer.sasl.server.callback.handler.class" && !trimmed(value).empty();
      skips_signatures |=
          key.ends_with(".class") && (mentions(value, "OAuthBearerUnsecuredValidatorCallbackHandler") ||
                                      mentions(value, "ClientJwtValidator"));
    }
    verdict.require(
        mechanism != "OAUTHBEARER" || (has_validator && !skips_signatures), "config",
        "OAUTHBEARER would accept unsigned tokens",
        "set oauthbearer.sasl.server.callback.handler.class to a validator that checks signatures, such as "
        "org.apache.kafka.common.security.oauthbearer.OAuthBearerValidatorCallbackHandler");
  }

  void check_routing() const {
    verdict_.require(!has_gateway(type_) || !listener_.gateway.name.empty(), "gateway",
                     "routes attach to a Gateway", "set gateway.name");
    if (!is_routed_by_name(type_)) return;
    verdict_.require(listener_.tls, "tls", "this type routes by the server name in the TLS handshake",
                     "set tls: true");
    verdict_.require(
        mentions(listener_.advertised_host, "{id}") || mentions(listener_.advertised_host, "{pod}"),
        "advertisedHost", "this type tells brokers apart by host name",
        "set a template with {id} or {pod}, such as b{id}.kafka.example.com");
    verdict_.require(!listener_.bootstrap_enabled || !listener_.bootstrap.host.empty(), "bootstrap.host",
                     "this type routes the bootstrap by host name too",
                     "set one, or set bootstrap.enabled: false");
  }

  void check_base_port() const {
    const bool shared_address = type_.route == "TCPRoute" || !listener_.shared_ip.empty();
    if (listener_.base_port == 0) {
      verdict_.require(!shared_address && !type_.loopback, "basePort",
                       "the brokers share one host, so each needs its own port",
                       "set basePort, and broker N gets basePort + N");
      return;
    }
    // How many pods a StatefulSet of the user's has is not in the spec.
    const int first = listener_.base_port + first_broker_id(spec_);
    const int last = first + (spec_.existing ? 0 : spec_.brokers.replicas - 1);
    verdict_.require(last <= 65535, "basePort",
                     fmt::format("basePort + broker id would pass 65535 on listener {}", listener_.name),
                     "lower its basePort");
    const int bootstrap = Entry{spec_, listener_, {}, std::nullopt}.outside_port();
    verdict_.require(!shared_address || !listener_.bootstrap_enabled || bootstrap < first || bootstrap > last,
                     "basePort",
                     "on a shared address (sharedIP or tcpRoute), the bootstrap port is also a broker's "
                     "port, basePort + id",
                     "set basePort above it, or set bootstrap.port");
  }

  void check_fields() const {
    only_where(has_port_per_broker, listener_.base_port != 0, verdict_, "basePort");
    only_where(has_gateway, listener_.gateway != GatewayReference{}, verdict_, "gateway");
    only_where(is_on_node_address, listener_.node_address != NodeAddressChoice{}, verdict_, "nodeAddress");
    only_where(has_class, !listener_.class_name.empty(), verdict_, "className");
    only_where(has_node_ports, !listener_.traffic_policy.empty(), verdict_, "trafficPolicy");
    only_where(is_balanced, !listener_.shared_ip.empty(), verdict_, "sharedIP");
    only_where(is_balanced, !listener_.source_ranges.empty(), verdict_, "sourceRanges");
    only_where(is_balanced, listener_.allocate_node_ports.has_value(), verdict_, "allocateNodePorts");
    only_where(is_on_network, !listener_.allowed_peers_json.empty(), verdict_, "allowedPeers");
    only_where(has_any_service, !listener_.ip_families.empty(), verdict_, "ipFamilies");
    only_where(has_any_service, !listener_.ip_family_policy.empty(), verdict_, "ipFamilyPolicy");

    const NodeAddressChoice& choice = listener_.node_address;
    verdict_.require(choice.label.empty() || choice.annotation.empty(), "nodeAddress",
                     "the address comes from one place", "set label or annotation, not both");
    check_cidr(choice.cidr, "nodeAddress.cidr");
    for (const std::string& range : listener_.source_ranges) check_cidr(range, "sourceRanges");
    check_ip(listener_.shared_ip, verdict_, "sharedIP");
  }

  void check_entries() const {
    check_entry(
        {.host = listener_.advertised_host, .annotations = listener_.annotations, .labels = listener_.labels},
        verdict_, true);
    check_entry(listener_.bootstrap, verdict_.below("bootstrap"), false);
    for (const auto& [id, options] : listener_.brokers) {
      check_entry(options, verdict_.below(fmt::format("brokers[id={}]", id)), true);
    }
  }

 private:
  void only_where(Trait trait, bool is_set, const Verdict& verdict, std::string_view field) const {
    if (!is_set || trait(type_)) return;
    std::vector<std::string_view> names;
    for (const ListenerType& type : listener_types()) {
      if (trait(type)) names.push_back(type.name);
    }
    verdict.require(false, field, fmt::format("applies only to {}", fmt::join(names, ", ")),
                    "remove it, or change the type");
  }

  void check_entry(const EntryOptions& options, const Verdict& verdict, bool for_broker) const {
    const std::string_view placeholders =
        for_broker ? "{id}, {pod}, {cluster}, {namespace}, {node} and {zone}" : "{cluster} and {namespace}";
    if (const std::string& host = options.host; !host.empty()) {
      const bool dialable =
          host != "0.0.0.0" && host != "::" &&
          (!ip_family(host).empty() || is_word(with_sample_values(host, for_broker), "._-"));
      verdict.require(
          dialable, for_broker ? "advertisedHost" : "host", "not a host that clients can dial",
          fmt::format("write a name or an IP address with no scheme or port, whose only placeholders are {}",
                      placeholders));
    }
    for (const auto& [field, values] :
         {std::pair{"annotations", &options.annotations}, std::pair{"labels", &options.labels}}) {
      only_where(for_broker ? has_broker_service : has_any_service, !values->empty(), verdict, field);
      for (const auto& [key, value] : *values) {
        verdict.require(!has_placeholder(with_sample_values(value, for_broker)),
                        fmt::format("{}[{}]", field, key), "this has an unknown placeholder",
                        fmt::format("use only {}", placeholders));
      }
    }
    only_where(has_node_ports, options.node_port != 0, verdict, "nodePort");
    only_where(is_balanced, !options.load_balancer_ip.empty(), verdict, "loadBalancerIP");
    only_where(has_dialled_service, !options.external_ips.empty(), verdict, "externalIPs");
    check_ip(options.load_balancer_ip, verdict, "loadBalancerIP");
    for (const std::string& address : options.external_ips) check_ip(address, verdict, "externalIPs");
  }

  static void check_ip(const std::string& text, const Verdict& verdict, std::string_view field) {
    verdict.require(text.empty() || !ip_family(text).empty(), field, "not an IP address",
                    "write one such as 203.0.113.7 or 2001:db8::7");
  }

  void check_cidr(const std::string& text, std::string_view field) const {
    verdict_.require(text.empty() || is_cidr(text), field, "not a network",
                     "write one such as 203.0.113.0/24 or 2001:db8::/32");
  }

  const Spec& spec_;
  const Listener& listener_;
  const ListenerType& type_;
  const Verdict& verdict_;
};

}  // namespace

void validate_listener(const Spec& spec, const Listener& listener, const Verdict& verdict) {
  if (std::ranges::count(listener_types(), listener.type, &ListenerType::name) == 0) {
    verdict.require(false, "type", fmt::format("there is no type '{}'", listener.type),
                    "see kubectl explain kafkacluster.spec.listeners.type");
    return;
  }
  const ListenerRules rules(spec, listener, verdict);
  rules.check_identity();
  rules.check_security();
  rules.check_authentication();
  rules.check_routing();
  rules.check_base_port();
  rules.check_fields();
  rules.check_entries();
}

}  // namespace herald::listeners
