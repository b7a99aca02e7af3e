#include "tools/forward/pods.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/json.h"

namespace herald::forward {
namespace {

bool has_item(const Json& items, const char* field, const std::string& value) {
  return std::any_of(items.begin(), items.end(), [&](const Json& item) { return at(item, field) == value; });
}

bool selects(const Json& service, const Json& pod) {
  const Json& selector = at(service, "spec", "selector");
  for (const auto& label : selector.items()) {
    if (at(pod, "metadata", "labels", label.key()) != label.value()) return false;
  }
  return !selector.empty();
}

// 0 if the pod has no port of the name that the Service gives.
int container_port(const Json& service_port, const Json& pod) {
  const Json& target = at(service_port, "targetPort");
  if (target.is_number()) return target.get<int>();
  for (const Json& container : at(pod, "spec", "containers")) {
    for (const Json& port : at(container, "ports")) {
      if (at(port, "name") == target) return value_at<int>(port, "containerPort");
    }
  }
  return 0;
}

std::vector<Target> selected(const Json& service, const Json& service_port, const Objects& pods) {
  std::vector<Target> targets;
  for (const Json& pod : pods) {
    if (!selects(service, pod)) continue;
    const Json& conditions = at(pod, "status", "conditions");
    const bool ready = std::any_of(conditions.begin(), conditions.end(), [](const Json& condition) {
      return at(condition, "type") == "Ready" && at(condition, "status") == "True";
    });
    const int port = container_port(service_port, pod);
    if (port != 0) targets.push_back({.pod = name_of(pod), .pod_port = port, .ready = ready});
  }
  return targets;
}

std::string first_label(const std::string& host) { return host.substr(0, host.find('.')); }

bool leads_through(const kafka::Address& address, const Json& service, const Json& port) {
  if (value_at<int>(port, "nodePort") == address.port) return true;
  const Json& balancers = at(service, "status", "loadBalancer", "ingress");
  return value_at<int>(port, "port") == address.port &&
         (name_of(service) == first_label(address.host) || at(service, "spec", "clusterIP") == address.host ||
          has_item(balancers, "ip", address.host) || has_item(balancers, "hostname", address.host));
}

}  // namespace

std::vector<Target> pods_behind(const Json& service, const std::string& port, const Objects& pods) {
  std::vector<int> numbers;
  for (const Json& candidate : at(service, "spec", "ports")) {
    numbers.push_back(value_at<int>(candidate, "port"));
    if (std::to_string(numbers.back()) == port || at(candidate, "name") == port) {
      std::vector<Target> targets = selected(service, candidate, pods);
      for (Target& target : targets) target.address.port = numbers.back();
      return targets;
    }
  }
  throw Error({"Service " + name_of(service), "it has no port " + port,
               fmt::format("choose one of {}", fmt::join(numbers, ", "))});
}

std::optional<Target> locate(Target broker, const Objects& pods, const Objects& services,
                             const std::vector<Target>& behind_bootstrap) {
  const auto in = [&](const std::string& pod, int port) {
    broker.pod = pod;
    broker.pod_port = port;
    return broker;
  };
  for (const Json& service : services) {
    for (const Json& port : at(service, "spec", "ports")) {
      if (!leads_through(broker.address, service, port)) continue;
      const std::vector<Target> targets = selected(service, port, pods);
      if (targets.size() == 1) return in(targets[0].pod, targets[0].pod_port);
    }
  }
  const std::string& host = broker.address.host;
  for (const Json& pod : pods) {
    // A pod's name may also be the first label of a public name, whose port the pod knows nothing of.
    const auto sibling = std::ranges::find(behind_bootstrap, name_of(pod), &Target::pod);
    const bool own_ip =
        has_item(at(pod, "status", "podIPs"), "ip", host) && at(pod, "spec", "hostNetwork") != true;
    if (own_ip || name_of(pod) == first_label(host)) {
      return in(name_of(pod), sibling == behind_bootstrap.end() ? broker.address.port : sibling->pod_port);
    }
  }
  for (const Target& candidate : behind_bootstrap) {
    if (behind_bootstrap.size() == 1 || candidate.pod.ends_with(fmt::format("-{}", broker.id))) {
      return in(candidate.pod, candidate.pod_port);
    }
  }
  return std::nullopt;
}

}  // namespace herald::forward
