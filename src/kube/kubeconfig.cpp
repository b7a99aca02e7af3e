#include "kube/kubeconfig.h"

#include <fmt/format.h>
#include <unistd.h>

#include <map>

#include "base/error.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/yaml.h"
#include "kube/url.h"

namespace herald::kube {
namespace {

// A cluster, user or context, or a part of one.
struct Section {
  std::filesystem::path file;
  YamlView view;

  Section operator[](std::string_view key) const { return {file, view[key]}; }
  std::string where() const { return fmt::format("{}:{}", file.string(), view.line()); }
  const std::string& text(std::string_view key) const { return view[key].text(); }
  bool flag(std::string_view key) const { return view[key].json() == true; }

  std::string path(std::string_view key) const {
    return text(key).empty() ? "" : (std::filesystem::absolute(file).parent_path() / text(key)).string();
  }

  // From "<key>-data", else from the file that `key` names.
  std::string pem(const std::string& key) const {
    const std::string used = text(key + "-data").empty() ? key : key + "-data";
    if (text(used).empty()) return {};
    try {
      return used == key ? read_file(path(key)) : base64_decode(text(used));
    } catch (const Error& error) {
      throw Error({(*this)[used].where(), fmt::format("{}: {}", used, error.what())});
    }
  }
};

class MergedFiles {
 public:
  void add(const std::filesystem::path& file) {
    auto documents = load_yaml(read_file(file), file.string());
    if (documents.empty()) return;
    const YamlView root = documents_.emplace_back(std::move(documents.front())).root;
    if (!root.is_map()) throw Error({file.string(), "not a kubeconfig", "give the file that kubectl uses"});
    if (current_context.empty()) current_context = root["current-context"].text();
    for (const std::string kind : {"cluster", "user", "context"}) {
      for (const YamlView& item : root[kind + "s"].items()) {
        sections_[kind].emplace(item["name"].text(), Section{file, item[kind]});
      }
    }
  }

  Section find(const std::string& kind, const std::string& name, const std::string& where) {
    const auto& named = sections_[kind];
    if (const auto found = named.find(name); found != named.end()) return found->second;
    std::vector<std::string> known;
    known.reserve(named.size());
    for (const auto& each : named) known.push_back(each.first);
    throw Error({where, fmt::format("there is no {} '{}'", kind, name),
                 known.empty() ? "add it" : fmt::format("choose from {}", fmt::join(known, ", "))});
  }

  std::string current_context;

 private:
  std::vector<YamlDocument> documents_;  // keep the views valid
  std::map<std::string, std::map<std::string, Section>> sections_;
};

void read_cluster(const Section& cluster, Config& config) {
  config.server = cluster.text("server");
  const Url server = parse_url(config.server, "https", cluster["server"].where());
  config.authorities = cluster.pem("certificate-authority");
  config.tls_server_name = cluster.text("tls-server-name");
  config.skip_verification = cluster.flag("insecure-skip-tls-verify");
  config.proxy =
      cluster.text("proxy-url").empty() ? proxy_from_environment(server) : cluster.text("proxy-url");
  if (config.skip_verification && !config.authorities.empty()) {
    throw Error(
        {cluster.where(), "insecure-skip-tls-verify contradicts the certificate authority", "remove one"});
  }
}

Json cluster_for_plugin(const Section& cluster, const Config& config) {
  Json described = {{"server", config.server}};
  for (const char* key : {"tls-server-name", "insecure-skip-tls-verify", "proxy-url"}) {
    if (cluster.view[key].is_scalar()) described[key] = cluster.view[key].json();
  }
  if (!config.authorities.empty())
    described["certificate-authority-data"] = base64_encode(config.authorities);
  for (const YamlView& each : cluster.view["extensions"].items()) {
    if (each["name"].text() == "client.authentication.k8s.io/exec")
      described["config"] = each["extension"].json();
  }
  return described;
}

ExecPlugin read_plugin(const Section& exec, const Json& cluster) {
  const std::string& command = exec.text("command");
  if (command.empty() || exec.text("apiVersion").empty()) {
    throw Error(
        {exec.where(), "exec lacks command or apiVersion", "have your provider's tool write it again"});
  }
  ExecPlugin plugin{.command = command.find('/') == std::string::npos ? command : exec.path("command"),
                    .install_hint = exec.text("installHint"),
                    .interactive = exec.text("interactiveMode") != "Never" && isatty(STDIN_FILENO) == 1};
  if (exec.text("interactiveMode") == "Always" && !plugin.interactive) {
    throw Error({exec.where(), "the credential plugin needs a terminal", "run this from one"});
  }
  for (const YamlView& argument : exec.view["args"].items()) plugin.arguments.push_back(argument.text());
  for (const YamlView& variable : exec.view["env"].items()) {
    plugin.environment.emplace_back(variable["name"].text(), variable["value"].text());
  }
  Json info = {{"apiVersion", exec.text("apiVersion")}, {"kind", "ExecCredential"}};
  info["spec"]["interactive"] = plugin.interactive;
  if (exec.flag("provideClusterInfo")) info["spec"]["cluster"] = cluster;
  plugin.environment.emplace_back("KUBERNETES_EXEC_INFO", dump(info));
  return plugin;
}

void read_user(const Section& user, const Section& cluster, Config& config) {
  config.certificate = user.pem("client-certificate");
  config.key = user.pem("client-key");
  config.token_file = user.path("tokenFile");
  if (!user.text("username").empty()) {
    config.authorization = "Basic " + base64_encode(user.text("username") + ":" + user.text("password"));
  }
  if (!user.text("token").empty()) config.authorization = "Bearer " + user.text("token");
  if (const Section provider = user["auth-provider"]; provider.view.is_map()) {
    // kubectl renews this token and saves it in the file.
    const std::string& token = provider["config"].text("id-token");
    if (token.empty()) {
      throw Error({provider.where(),
                   fmt::format("auth-provider '{}' is not supported", provider.text("name")),
                   "use your provider's exec plugin"});
    }
    config.authorization = "Bearer " + token;
  }
  if (user.view["exec"].is_map())
    config.exec = read_plugin(user["exec"], cluster_for_plugin(cluster, config));

  auto& headers = config.impersonation;
  if (!user.text("as").empty()) headers.emplace_back("Impersonate-User", user.text("as"));
  if (!user.text("as-uid").empty()) headers.emplace_back("Impersonate-Uid", user.text("as-uid"));
  for (const YamlView& group : user.view["as-groups"].items())
    headers.emplace_back("Impersonate-Group", group.text());
  for (const auto& [key, values] : user.view["as-user-extra"].members()) {
    for (const YamlView& value : values.items()) {
      headers.emplace_back("Impersonate-Extra-" + percent_encode(key), value.text());
    }
  }
}

}  // namespace

Config read_kubeconfig(const std::vector<std::filesystem::path>& files, const std::string& context_name) {
  MergedFiles merged;
  for (const auto& file : files) merged.add(file);
  const std::string name = context_name.empty() ? merged.current_context : context_name;
  if (name.empty()) throw Error({files.front().string(), "no context is current", "name one with --context"});
  const Section context = merged.find("context", name, files.front().string());
  const Section cluster = merged.find("cluster", context.text("cluster"), context.where());

  Config config;
  if (!context.text("namespace").empty()) config.namespace_name = context.text("namespace");
  read_cluster(cluster, config);
  if (!context.text("user").empty()) {
    read_user(merged.find("user", context.text("user"), context.where()), cluster, config);
  }
  return config;
}

}  // namespace herald::kube
