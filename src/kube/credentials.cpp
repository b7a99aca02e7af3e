#include "kube/credentials.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

#include "base/error.h"
#include "base/files.h"
#include "base/json.h"
#include "base/strings.h"
#include "kube/timestamp.h"

namespace herald::kube {
namespace {

constexpr std::size_t most_credential_bytes = std::size_t{1} << 20;

std::vector<char*> as_argv(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  return pointers;
}

// Returns 0 or an errno.
int spawn_plugin(const ExecPlugin& plugin, int output, pid_t& child) {
  std::vector<std::string> words = plugin.arguments;
  words.insert(words.begin(), plugin.command);
  std::vector<std::string> variables;
  for (char** each = environ; *each != nullptr; ++each) variables.emplace_back(*each);
  for (const auto& [name, value] : plugin.environment) {
    const std::string prefix = name + "=";
    std::erase_if(variables, [&](const std::string& each) { return each.starts_with(prefix); });
    variables.push_back(prefix + value);
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  if (!plugin.interactive) posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  // Asio's sockets would be inherited, and a browser that the plugin opens would keep our ports.
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  // Ctrl-C must reach the plugin even if this thread blocks signals.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  const int failure = posix_spawnp(&child, plugin.command.c_str(), &actions, &attributes,
                                   as_argv(words).data(), as_argv(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return failure;
}

// Returns the status of the ExecCredential that it prints.
Json run_plugin(const ExecPlugin& plugin) {
  const std::string where = "credential plugin " + plugin.command;
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw Error({where, std::strerror(errno)});
  pid_t child = 0;
  const int failure = spawn_plugin(plugin, ends[1], child);
  close(ends[1]);
  std::string output;
  std::array<char, 4096> block{};
  while (output.size() <= most_credential_bytes) {
    const ssize_t size = read(ends[0], block.data(), block.size());
    if (size > 0) output.append(block.data(), size);
    if (size == 0 || (size < 0 && errno != EINTR)) break;
  }
  close(ends[0]);
  if (failure != 0) {
    throw Error(
        {where, std::strerror(failure), plugin.install_hint.empty() ? "install it" : plugin.install_hint});
  }
  if (output.size() > most_credential_bytes) kill(child, SIGKILL);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (output.size() > most_credential_bytes)
    throw Error({where, "printed over 1 MiB", "check the kubeconfig's exec"});
  if (status != 0) throw Error({where, "failed", "see what it printed, and log in again"});

  Json reply = Json::parse(output, nullptr, false);
  for (const char* key : {"token", "clientCertificateData"}) {
    if (at(reply, "status", key).is_string()) return std::move(reply["status"]);
  }
  throw Error(
      {where, "printed no ExecCredential with a token or a certificate", "check the kubeconfig's exec"});
}

}  // namespace

// As in kubectl, anything given outright wins over the plugin.
bool CredentialSource::uses_plugin() const {
  return !config_.exec.command.empty() && config_.authorization.empty() && config_.token_file.empty() &&
         config_.certificate.empty();
}

void CredentialSource::renew(pki::Time now) {
  Credentials fresh{std::string(trimmed(config_.authorization)), {config_.certificate, config_.key}};
  auto expiry = std::chrono::sys_seconds::max();
  if (!config_.token_file.empty()) {
    expiry = std::chrono::floor<std::chrono::seconds>(now) + std::chrono::minutes(1);
    try {
      const std::string token(trimmed(read_file(config_.token_file, most_credential_bytes)));
      if (token.empty()) throw Error({config_.token_file, "the token file is empty"});
      fresh.authorization = "Bearer " + token;
    } catch (const Error&) {
      // The last token may well be good for a while yet.
      if (cached_) return;
      if (fresh.authorization.empty()) throw;
    }
  } else if (uses_plugin()) {
    const Json status = run_plugin(config_.exec);
    if (const std::string token(trimmed(text_at(status, "token"))); !token.empty()) {
      fresh.authorization = "Bearer " + token;
    }
    fresh.pair = {text_at(status, "clientCertificateData"), text_at(status, "clientKeyData")};
    expiry = parse_time(text_at(status, "expirationTimestamp")).value_or(expiry);
  }
  if (fresh.pair != pki::KeyPair{}) {
    fresh.pair =
        pki::normalise(fresh.pair.certificate, fresh.pair.key, "the kubeconfig's client certificate");
  }
  cached_ = std::make_shared<const Credentials>(std::move(fresh));
  expiry_ = expiry;
}

std::shared_ptr<const Credentials> CredentialSource::current(pki::Time now) {
  const std::lock_guard lock(mutex_);
  if (!cached_ || std::chrono::floor<std::chrono::seconds>(now) >= expiry_) renew(now);
  return cached_;
}

bool CredentialSource::reject(const std::shared_ptr<const Credentials>& used) {
  const std::lock_guard lock(mutex_);
  if (used == cached_) expiry_ = {};
  return uses_plugin() || !config_.token_file.empty();
}

}  // namespace herald::kube
