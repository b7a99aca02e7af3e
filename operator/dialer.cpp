#include "operator/dialer.h"

#include <fmt/core.h>

#include <algorithm>

namespace herald::controller {
namespace {

using Target = cluster::SurveyRequest::Target;

// The result of the first target for which `ask` does not throw.
template <typename Ask>
auto first_answer(const std::vector<Target>& targets, const char* role, const Ask& ask) {
  Problem problem{.cause = fmt::format("no {} is running", role)};
  for (const Target& target : targets) {
    try {
      return ask(target);
    } catch (const kafka::Failure& failure) {
      problem = {fmt::format("{} {}", role, target.id), failure.problem().cause};
    }
  }
  throw Error(problem);
}

}  // namespace

kafka::Connection Dialer::dial(const Target& target, int port) const {
  kafka::Settings settings{
      .tls = kafka::Tls{request_.authorities, request_.identity.certificate, request_.identity.key}};
  if (request_.admin) {
    settings = request_.admin->settings;
    port = request_.admin->port;
  }
  if (settings.tls) settings.tls->server_name = target.host;
  settings.timeout = std::chrono::seconds(5);
  kafka::Connection connection({target.ip, static_cast<std::uint16_t>(port)}, settings);
  connection.set_timeout(std::chrono::seconds(15));
  return connection;
}

kafka::Connection Dialer::broker(int id) const {
  std::vector<Target> targets = request_.targets;
  std::erase_if(targets, [id](const Target& target) { return target.id != id; });
  return first_answer(targets, "broker",
                      [this](const Target& target) { return dial(target, listeners::replication_port); });
}

std::pair<int, kafka::Connection> Dialer::any_broker() const {
  std::vector<Target> targets = request_.targets;
  std::erase_if(targets, [](const Target& target) { return !target.broker; });
  std::ranges::sort(targets, {}, [this](const Target& target) {
    return std::tuple(!target.ready, target.id == request_.needs.judged, target.id);
  });
  return first_answer(targets, "broker", [this](const Target& target) {
    return std::pair(target.id, dial(target, listeners::replication_port));
  });
}

std::pair<kafka::Quorum, kafka::Connection> Dialer::active_controller() const {
  std::vector<Target> targets = request_.targets;
  std::erase_if(targets, [](const Target& target) { return !target.controller; });
  std::ranges::sort(targets, {}, [this](const Target& target) {
    return std::tuple(target.id != request_.last_leader, !target.ready, target.id);
  });
  return first_answer(targets, "controller", [this](const Target& target) {
    kafka::Connection connection = dial(target, listeners::controller_port);
    kafka::Quorum quorum = kafka::describe_quorum(connection);
    return std::pair(std::move(quorum), std::move(connection));
  });
}

}  // namespace herald::controller
