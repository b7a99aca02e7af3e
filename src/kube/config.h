#pragma once

#include <string>
#include <utility>
#include <vector>

namespace herald::kube {

inline constexpr const char* service_account_directory = "/var/run/secrets/kubernetes.io/serviceaccount";

// A program that prints credentials.
struct ExecPlugin {
  std::string command;  // empty for none
  std::vector<std::string> arguments;
  std::vector<std::pair<std::string, std::string>> environment;  // with KUBERNETES_EXEC_INFO
  std::string install_hint;
  bool interactive = false;  // may read our standard input
};

// Where the API server is and who we are. Certificates and keys are PEM.
struct Config {
  std::string server;  // a URL
  std::string namespace_name = "default";
  std::string authorities;  // empty for the system's
  std::string tls_server_name;
  bool skip_verification = false;
  std::string proxy;  // an http, https or socks5 URL

  std::string certificate;
  std::string key;
  std::string authorization;  // a fixed value for that header
  std::string token_file;     // reread every minute, and after a 401
  ExecPlugin exec;
  std::vector<std::pair<std::string, std::string>> impersonation;  // headers
};

// kubectl's flags. Empty means not given.
struct ConfigOptions {
  std::string kubeconfig;
  std::string context;
  std::string namespace_name;
};

// As kubectl: --kubeconfig, else $KUBECONFIG, else ~/.kube/config, else the pod's service account.
// Throws Error.
Config load_config(const ConfigOptions& options = {});

// From $KUBERNETES_SERVICE_HOST and _PORT, and a directory with token, ca.crt and, optionally, namespace.
Config in_cluster_config(const std::string& directory = service_account_directory);

// For programs that stay up; call it first, before any thread starts. It keeps the heap in one arena, and
// stops OpenSSL from parsing the system's CA bundle for each connection (0.8 MiB and 18 ms each). Authorities
// in the system's hashed directory stay trusted.
void conserve_memory();

}  // namespace herald::kube
