#include "tools/forward/kube_routes.h"

#include <fmt/core.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <thread>

#include "kafka/failure.h"
#include "kube/port_forward.h"
#include "tools/forward/notices.h"
#include "tools/forward/pods.h"

namespace herald::forward {
namespace {

constexpr std::size_t pump_buffer_size = std::size_t{64} << 10;

void pump_to_pod(int near, kube::PortForward& pod) {
  std::vector<char> buffer(pump_buffer_size);
  try {
    for (ssize_t size = 0; (size = read(near, buffer.data(), buffer.size())) > 0;) {
      pod.write({buffer.data(), static_cast<std::size_t>(size)});
    }
  } catch (const Error&) {
    return;  // the other direction still has the last bytes, and the reason, to deliver
  }
  pod.finish();
}

void pump_from_pod(kube::PortForward& pod, int near) {
  std::vector<char> buffer(pump_buffer_size);
  try {
    // To the end even if nobody listens, as the client's last bytes may still be on their way.
    while (const std::size_t size = pod.read(buffer)) {
      if (send(near, buffer.data(), size, MSG_NOSIGNAL) != static_cast<ssize_t>(size))
        shutdown(near, SHUT_WR);
    }
  } catch (const Error& error) {
    notify(kafka::printable(error.what()));
  }
  shutdown(near, SHUT_RDWR);
}

// Puts a socket in front of a port-forward, so that TLS and the relay need not know of it.
void open_pod(const kube::Client& kubernetes, const std::string& namespace_name, const Target& target,
              kafka::Socket& socket) {
  auto pod = std::make_unique<kube::PortForward>(kubernetes, namespace_name, target.pod, target.pod_port);
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
    throw Error({.cause = fmt::format("cannot make a socket ({})", std::strerror(errno))});
  }
  socket.adopt(ends[0]);
  std::thread([pod = std::move(pod), near = ends[1]] {
    std::thread upward(pump_to_pod, near, std::ref(*pod));
    pump_from_pod(*pod, near);
    upward.join();
    close(near);
  }).detach();
}

class ClusterRoute final : public Route {
 public:
  ClusterRoute(kube::Client kubernetes, client::ListenerChoice choice)
      : kubernetes_(std::move(kubernetes)), choice_(std::move(choice)) {}

  std::vector<Target> entrances() override {
    const client::Listener listener = client::read_listener(kubernetes_, choice_);
    std::vector<Target> targets;
    for (const auto& broker : listener.brokers) {
      if (broker.address) targets.push_back({broker.id, *broker.address, broker.pod, listener.port});
    }
    if (targets.empty())
      throw Error({listener.where, "no broker has an address yet", "see herald status " + choice_.cluster});
    return targets;
  }

  void open(const Target& target, kafka::Socket& socket) override {
    open_pod(kubernetes_, kubernetes_.default_namespace(), target.pod.empty() ? find(target.id) : target,
             socket);
  }

 private:
  Target find(int id) {
    for (const Target& broker : entrances()) {
      if (broker.id == id) return broker;
    }
    throw Error({"KafkaCluster " + choice_.cluster, fmt::format("its status does not list broker {}", id)});
  }

  const kube::Client kubernetes_;
  const client::ListenerChoice choice_;
};

class ServiceRoute final : public Route {
 public:
  ServiceRoute(kube::Client kubernetes, const std::string& service, const std::string& tls_name)
      : kubernetes_(std::move(kubernetes)) {
    const auto slash = service.find('/');
    const auto start = slash == std::string::npos ? 0 : slash + 1;
    const auto colon = service.find(':', start);
    if (slash == 0 || colon == std::string::npos || colon == start || colon + 1 == service.size()) {
      throw Error(
          {"--service " + service, "this does not name a Service and its port", "write NAMESPACE/NAME:PORT"});
    }
    namespace_name_ = slash == std::string::npos ? kubernetes_.default_namespace() : service.substr(0, slash);
    name_ = service.substr(start, colon - start);
    port_ = service.substr(colon + 1);
    tls_name_ = tls_name.empty() ? fmt::format("{}.{}.svc", name_, namespace_name_) : tls_name;
  }

  std::vector<Target> entrances() override {
    std::vector<Target> targets = pods_behind(service(), port_, all(kube::resources::pods));
    if (std::ranges::any_of(targets, &Target::ready)) std::erase_if(targets, std::not_fn(&Target::ready));
    if (targets.empty()) throw Error({"Service " + name_, "it selects no pod", "check its selector"});
    for (Target& target : targets) target.address.host = tls_name_;
    return targets;
  }

  void open(const Target& target, kafka::Socket& socket) override {
    open_pod(kubernetes_, namespace_name_, target.pod.empty() ? find(target) : target, socket);
  }

 private:
  Json service() const {
    auto found = kubernetes_.get(kube::resources::services, namespace_name_, name_);
    if (!found)
      throw Error({"Service " + name_, "there is none in namespace " + namespace_name_,
                   "check the name and --context"});
    return *found;
  }

  Objects all(const kube::Resource& resource) const {
    Objects objects;
    kubernetes_.list(resource, {.namespace_name = namespace_name_},
                     [&](const Json& object) { objects.push_back(object); });
    return objects;
  }

  // For each connection anew, as pods come and go.
  Target find(const Target& broker) const {
    const Objects pods = all(kube::resources::pods);
    const auto found =
        locate(broker, pods, all(kube::resources::services), pods_behind(service(), port_, pods));
    if (found) return *found;
    throw Error({kafka::to_string(broker.address),
                 "no pod in namespace " + namespace_name_ + " matches this address",
                 "forward a listener that advertises the pods' own names"});
  }

  const kube::Client kubernetes_;
  std::string namespace_name_;
  std::string name_;
  std::string port_;
  std::string tls_name_;
};

}  // namespace

std::unique_ptr<Route> cluster_route(const kube::Client& kubernetes, const client::ListenerChoice& choice) {
  return std::make_unique<ClusterRoute>(kubernetes, choice);
}

std::unique_ptr<Route> service_route(const kube::Client& kubernetes, const std::string& service,
                                     const std::string& tls_name) {
  return std::make_unique<ServiceRoute>(kubernetes, service, tls_name);
}

}  // namespace herald::forward
