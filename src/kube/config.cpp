#include "kube/config.h"

#include <malloc.h>

#include <cstdlib>

#include "base/error.h"
#include "base/files.h"
#include "base/strings.h"
#include "kube/kubeconfig.h"
#include "kube/url.h"

namespace herald::kube {

Config load_config(const ConfigOptions& options) {
  std::string candidates = environment_variable("KUBECONFIG");
  if (candidates.empty()) candidates = environment_variable("HOME") + "/.kube/config";
  std::vector<std::filesystem::path> files;
  for (const std::string& file : split_at(candidates, ':')) {
    if (std::error_code unreadable; std::filesystem::exists(file, unreadable)) files.emplace_back(file);
  }
  if (!options.kubeconfig.empty()) files = {options.kubeconfig};

  if (files.empty() &&
      (!options.context.empty() || environment_variable("KUBERNETES_SERVICE_HOST").empty())) {
    throw Error({candidates, "no kubeconfig found", "set KUBECONFIG or pass --kubeconfig"});
  }
  Config config = files.empty() ? in_cluster_config() : read_kubeconfig(files, options.context);
  if (!options.namespace_name.empty()) config.namespace_name = options.namespace_name;
  return config;
}

Config in_cluster_config(const std::string& directory) {
  const std::string host = environment_variable("KUBERNETES_SERVICE_HOST");
  const std::string port = environment_variable("KUBERNETES_SERVICE_PORT");
  if (host.empty() || port.empty()) {
    throw Error({"KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT", "not set", "run this in a pod"});
  }
  Config config{
      .server = "https://" + (host.find(':') == std::string::npos ? host : "[" + host + "]") + ":" + port,
      .authorities = read_file(directory + "/ca.crt"),
      .token_file = directory + "/token"};
  config.proxy = proxy_from_environment(parse_url(config.server, "https", "KUBERNETES_SERVICE_HOST"));
  if (std::filesystem::exists(directory + "/namespace")) {
    config.namespace_name = trimmed(read_file(directory + "/namespace"));
  }
  return config;
}

void conserve_memory() {
  mallopt(M_ARENA_MAX, 1);
  setenv("SSL_CERT_FILE", "/dev/null", 0);
}

}  // namespace herald::kube
