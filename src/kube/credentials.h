#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <string>

#include "kube/config.h"
#include "pki/certificate.h"

namespace herald::kube {

struct Credentials {
  std::string authorization;
  pki::KeyPair pair;  // may be empty
};

// Keeps credentials fresh. Thread-safe.
class CredentialSource {
 public:
  explicit CredentialSource(const Config& config) : config_(config) {}

  // May read the token file or run the plugin. Throws Error.
  std::shared_ptr<const Credentials> current(pki::Time now = pki::Time::clock::now());
  // After a 401. Returns whether there may be better ones.
  bool reject(const std::shared_ptr<const Credentials>& used);

 private:
  bool uses_plugin() const;
  void renew(pki::Time now);

  const Config config_;
  std::mutex mutex_;
  std::shared_ptr<const Credentials> cached_;
  std::chrono::sys_seconds expiry_;
};

}  // namespace herald::kube
