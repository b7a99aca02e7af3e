#include "tools/forward/forward.h"

#include <semaphore.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "kafka/client_config.h"
#include "kafka/metadata.h"
#include "kafka/sasl.h"
#include "kube/client.h"
#include "tools/client/capacity.h"
#include "tools/forward/kube_routes.h"
#include "tools/forward/notices.h"
#include "tools/forward/proxy.h"
#include "tools/forward/ssh_route.h"

namespace herald::forward {
namespace {

using namespace std::chrono_literals;

class Forwarding {
 public:
  explicit Forwarding(Options options) : options_(std::move(options)) {}

  Summary start() {
    if (!options_.config.empty()) config_ = kafka::load_client_config(options_.config);
    config_.settings.timeout = std::chrono::milliseconds(static_cast<long>(options_.timeout_seconds * 1000));
    choose_route();
    const auto& tls = config_.settings.tls;
    if (mode_ == Proxy::Mode::rewrite && tls && !tls->certificate.empty() && !options_.lend_certificate) {
      throw Error({options_.config,
                   "its client certificate would let in every user and process on this machine",
                   "if that is acceptable, add --lend-certificate"});
    }
    proxy_.emplace(*route_, mode_, config_.settings, options_.port);
    route_->maintain();
    summary_.bootstrap = proxy_->bootstrap();
    std::vector<Target> brokers = first_contact();
    std::ranges::sort(brokers, {}, &Target::id);
    for (const Target& broker : brokers)
      summary_.brokers.push_back({broker.id, proxy_->add(broker), broker.address});
    proxy_->announce_additions();
    return summary_;
  }

  [[noreturn]] void keep_up() {
    for (auto pause = 2s;;) {
      std::this_thread::sleep_for(pause);
      try {
        route_->maintain();
        // A tunnel does not read the replies that would tell it of new brokers.
        if (mode_ == Proxy::Mode::tunnel) {
          for (const Target& broker : route_->entrances()) proxy_->add(broker);
        }
        pause = 2s;
      } catch (const std::exception& error) {
        notify(error.what());
        pause = std::min(2 * pause, 30s);
      }
    }
  }

  // From another thread, at any point.
  void close() {
    const std::lock_guard lock(mutex_);
    if (route_) route_->close();
  }

 private:
  void use(std::unique_ptr<Route> route) {
    const std::lock_guard lock(mutex_);
    route_ = std::move(route);
  }

  void choose_route() {
    if (!options_.ssh.empty()) {
      if (!options_.target.empty()) config_.bootstrap = kafka::parse_addresses(options_.target);
      if (config_.bootstrap.empty()) {
        throw Error(
            {"--ssh", "there is no bootstrap address", "add HOST:PORT, as the bastion would dial it"});
      }
      return use(std::make_unique<SshRoute>(options_.ssh, config_.bootstrap));
    }
    if (options_.service.empty() && options_.target.empty()) {
      throw Error({.cause = "there is nothing to forward",
                   .remedy = "name a KafkaCluster, or give --service or --ssh"});
    }
    const kube::Client kubernetes(kube::load_config(options_.kube));
    if (!options_.service.empty()) {
      return use(service_route(kubernetes, options_.service,
                               config_.bootstrap.empty() ? "" : config_.bootstrap[0].host));
    }
    client::ListenerChoice choice{options_.target, options_.listener, {"localhost", "internal", "clusterIP"}};
    const client::Listener listener = client::read_listener(kubernetes, choice);
    choice.name = listener.name;
    client::complete_tls(config_.settings, listener, kubernetes, choice.cluster);
    summary_.sasl = listener.sasl;
    summary_.mechanism = listener.mechanism;
    if (listener.type == "localhost") {
      mode_ = Proxy::Mode::tunnel;
      summary_.tls = listener.tls;
      if (listener.tls) summary_.authorities = config_.settings.tls->authorities;
    }
    use(cluster_route(kubernetes, choice));
  }

  // The brokers, or none if listing them takes a login that only the client has.
  std::vector<Target> brokers_through(const Target& entrance) {
    const kafka::Settings& settings = config_.settings;
    if (settings.sasl) {
      summary_.sasl = true;
      summary_.mechanism = settings.sasl->mechanism;
    }
    kafka::Connection connection(proxy_->connect(entrance), settings);
    std::vector<Target> brokers;
    try {
      for (const auto& node : kafka::metadata(connection, kafka::no_topics).brokers) {
        brokers.push_back({node.id, node.address});
      }
    } catch (const kafka::Failure& failure) {
      if (settings.sasl || failure.kind() != kafka::FailureKind::closed) throw;
      kafka::Connection again(proxy_->connect(entrance), settings);
      const auto mechanisms = kafka::sasl_mechanisms(again);
      if (mechanisms.empty()) throw;
      summary_.sasl = true;
      if (mechanisms.size() == 1) summary_.mechanism = mechanisms.front();
    }
    return brokers;
  }

  // Fails now, and with the reason, rather than later inside the user's client.
  std::vector<Target> first_contact() {
    std::vector<Target> entrances = route_->entrances();
    for (const Target* entrance = entrances.data();; ++entrance) {
      try {
        if (mode_ == Proxy::Mode::rewrite) return brokers_through(*entrance);
        proxy_->connect(*entrance);
        return entrances;
      } catch (const kafka::Failure& failure) {
        if (entrance != &entrances.back()) continue;
        throw Error(
            {failure.problem().where, failure.problem().cause,
             "check the address, and that --config has the settings of a client that dials it directly"});
      } catch (const Error&) {
        if (entrance == &entrances.back()) throw;
      }
    }
  }

  const Options options_;
  kafka::ClientConfig config_;
  Proxy::Mode mode_ = Proxy::Mode::rewrite;
  Summary summary_;
  std::mutex mutex_;
  std::unique_ptr<Route> route_;
  std::optional<Proxy> proxy_;
};

sem_t time_to_stop;

}  // namespace

bool run(const Options& options, const std::function<void(const Summary&)>& ready) {
  client::allow_many_sockets();
  sem_init(&time_to_stop, 0, 0);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    // Under nohup, a hang-up is meant to be ignored.
    if (std::signal(number, [](int) { sem_post(&time_to_stop); }) == SIG_IGN && number == SIGHUP) {
      std::signal(number, SIG_IGN);
    }
  }
  // Static, because the threads use them to the end. This one only waits, so Ctrl-C is prompt at any stage.
  static Forwarding forwarding(options);
  static std::atomic<bool> failed;
  std::thread([ready] {
    try {
      ready(forwarding.start());
      forwarding.keep_up();
    } catch (const std::exception& error) {
      notify(error.what());
      failed = true;
      sem_post(&time_to_stop);
    }
  }).detach();
  while (sem_wait(&time_to_stop) != 0) continue;
  const bool interrupted = !failed;
  forwarding.close();
  return interrupted;
}

}  // namespace herald::forward
