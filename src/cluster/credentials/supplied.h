#pragma once

#include <map>
#include <string>
#include <vector>

#include "cluster/context.h"
#include "cluster/existing.h"

// What users supply in Secrets of their own. Nothing from them reaches a broker unchecked, and no problem
// that is reported quotes them.
namespace herald::cluster {

struct Supplied {
  // The last sound version of each, so that a bad or missing Secret changes nothing. See the keys below.
  StringMap accepted;
  std::map<std::string, Password> passwords;
  std::optional<AdminAccess> admin;
  std::vector<Problem> problems;
  std::map<std::string, Moment> expiries;  // by listener

  // Each is empty where the listener does not take it from a Secret.
  const std::string& keystore(const std::string& listener) const {
    return lookup(accepted, listener + ".pem");
  }
  const std::string& authority(const std::string& listener) const {
    return lookup(accepted, listener + ".ca.pem");
  }
  const std::string& client_authority(const std::string& listener) const {
    return lookup(accepted, listener + ".clients.pem");
  }
  const std::string& settings(const std::string& listener) const {
    return lookup(accepted, listener + ".properties");
  }
};

inline std::string accepted_secret_name(const listeners::Spec& spec) { return spec.name + "-accepted"; }

// An address that lacks what it needs from a Secret, such as its name in a certificate, becomes pending.
Supplied check_supplied(Context& context);

}  // namespace herald::cluster
