#include "tools/forward/summary.h"

#include <fmt/core.h>

#include "base/json.h"
#include "listeners/properties.h"

namespace herald::forward {
namespace {

listeners::Properties client_settings(const Summary& summary) {
  listeners::Properties settings{
      {"bootstrap.servers", kafka::to_string(summary.bootstrap)},
      {"security.protocol", std::string(summary.sasl ? "SASL_" : "") + (summary.tls ? "SSL" : "PLAINTEXT")}};
  if (!summary.mechanism.empty()) settings["sasl.mechanism"] = summary.mechanism;
  if (!summary.authorities.empty()) {
    settings["ssl.truststore.type"] = "PEM";
    settings["ssl.truststore.certificates"] = summary.authorities;
  }
  return settings;
}

}  // namespace

std::string text_summary(const Summary& summary) {
  std::string text = fmt::format("{:9}  {:15}  ADVERTISED\n{:9}  {}\n", "BROKER", "LOCAL", "bootstrap",
                                 kafka::to_string(summary.bootstrap));
  for (const auto& broker : summary.brokers) {
    text += fmt::format("{:<9}  {:15}  {}\n", broker.id, kafka::to_string(broker.local),
                        kafka::to_string(broker.advertised));
  }
  if (summary.brokers.empty()) text += "Brokers get their ports once a client has logged in.\n";
  text += "\n# Client settings\n" + listeners::write_properties(client_settings(summary));
  if (summary.sasl) text += "# Add your own login.\n";
  if (!summary.authorities.empty())
    text += "# For librdkafka, save that certificate and name it in ssl.ca.location.\n";
  return text + "\nForwarding until Ctrl-C.\n";
}

std::string json_summary(const Summary& summary) {
  Json brokers = Json::array();
  for (const auto& broker : summary.brokers) {
    brokers.push_back({{"id", broker.id},
                       {"local", kafka::to_string(broker.local)},
                       {"advertised", kafka::to_string(broker.advertised)}});
  }
  return dump({{"bootstrap", kafka::to_string(summary.bootstrap)},
               {"brokers", brokers},
               {"settings", client_settings(summary)}}) +
         '\n';
}

}  // namespace herald::forward
