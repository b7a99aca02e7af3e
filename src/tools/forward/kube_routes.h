#pragma once

#include <memory>
#include <string>

#include "tools/client/listener.h"
#include "tools/forward/route.h"

// Routes through the API server's port-forward.
namespace herald::forward {

// To a KafkaCluster's listener. Every broker that has an address is an entrance.
std::unique_ptr<Route> cluster_route(const kube::Client& kubernetes, const client::ListenerChoice& choice);

// To any Kafka behind a Service, written [NAMESPACE/]NAME:PORT. `tls_name` is what to verify at the entrance;
// if it is empty, NAME.NAMESPACE.svc.
std::unique_ptr<Route> service_route(const kube::Client& kubernetes, const std::string& service,
                                     const std::string& tls_name);

}  // namespace herald::forward
