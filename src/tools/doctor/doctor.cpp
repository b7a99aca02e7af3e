#include "tools/doctor/doctor.h"

#include "kafka/client_config.h"
#include "kube/client.h"
#include "tools/client/listener.h"

namespace herald::doctor {

Diagnosis run(const Options& options) {
  auto config = options.config.empty() ? kafka::ClientConfig{} : kafka::load_client_config(options.config);
  if (!options.bootstrap.empty()) config.bootstrap = kafka::parse_addresses(options.bootstrap);
  if (!options.cluster.empty()) {
    const kube::Client kubernetes(kube::load_config(options.kube));
    // Whoever has a kubeconfig most likely stands outside the cluster.
    const client::Listener listener = client::read_listener(
        kubernetes, {options.cluster,
                     options.listener,
                     {"loadBalancer", "tlsRoute", "ingress", "tcpRoute", "nodePort", "hostPort"}});
    if (listener.bootstrap.empty()) {
      throw Error(
          {listener.where,
           "it is not published yet" + (listener.waiting_for.empty() ? "" : ": " + listener.waiting_for),
           "see herald status " + options.cluster});
    }
    config.bootstrap = listener.bootstrap;
    client::complete_tls(config.settings, listener, kubernetes, options.cluster);
  }
  if (config.bootstrap.empty()) {
    throw Error({.cause = "there is no address to check",
                 .remedy = "give HOST:PORT, --cluster NAME, or a --config file with bootstrap.servers"});
  }
  config.settings.timeout = std::chrono::milliseconds(static_cast<long>(options.timeout_seconds * 1000));
  config.settings.largest_reply = std::size_t{32} << 20;
  return diagnose(examine(config.bootstrap, config.settings));
}

}  // namespace herald::doctor
