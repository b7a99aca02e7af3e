#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "listeners/facts.h"
#include "listeners/host.h"
#include "listeners/properties.h"
#include "listeners/spec.h"

// From listeners to Kafka's settings.
namespace herald::listeners {

// Where the sidecar puts the files that the settings name.
inline constexpr std::string_view files_directory = "/herald";
inline constexpr const char* internal_keystore = "internal.pem";
inline constexpr const char* internal_truststore = "internal-ca.pem";
std::string keystore_file(std::string_view listener);
std::string truststore_file(std::string_view listener);

// Whom the internal authority's certificates stand for. Kafka trims the names that it takes from tokens, and
// a certificate's subject starts with an attribute, so no client's name can start with this one's space.
inline constexpr std::string_view herald_principal = "User: herald";

bool is_broker(const Spec& spec, int node_id);
bool is_controller(const Spec& spec, int node_id);

// PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL.
std::string security_protocol(const Listener& listener);
// Empty without SASL.
std::string sasl_mechanism(const Listener& listener);

// The replication and controller listeners of a node, bound, advertised and secured.
Properties internal_listener_settings(const Spec& spec, int node_id, const Facts& facts);

// Binds and secures a client listener. Its address is set apart, as it changes by itself.
void add_listener(Properties& settings, const Listener& listener);
void advertise(Properties& settings, std::string_view listener, const Endpoint& endpoint);

}  // namespace herald::listeners
