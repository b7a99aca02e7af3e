#include "node.h"

#include <fmt/core.h>
#include <netinet/in.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <fstream>
#include <thread>

#include "kafka/api.h"
#include "kafka/scram.h"

namespace herald::kafka {
namespace {

using namespace std::chrono_literals;

std::map<std::string, std::uint16_t> free_ports(std::initializer_list<const char*> names) {
  std::map<std::string, std::uint16_t> ports;
  std::vector<int> held;
  for (const char* name : names) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    held.push_back(socket(AF_INET, SOCK_STREAM, 0));
    if (bind(held.back(), generic, size) != 0 || getsockname(held.back(), generic, &size) != 0) {
      throw std::runtime_error("no free port");
    }
    ports[name] = ntohs(address.sin_port);
  }
  for (const int descriptor : held) close(descriptor);
  return ports;
}

}  // namespace

std::string output_of(const std::string& command) {
  FILE* pipe = popen((command + " 2>&1").c_str(), "r");
  std::string output;
  std::array<char, 4096> buffer{};
  while (const std::size_t size = fread(buffer.data(), 1, buffer.size(), pipe))
    output.append(buffer.data(), size);
  if (pclose(pipe) != 0) throw std::runtime_error(command + " failed:\n" + output);
  return output;
}

bool eventually(const std::function<bool()>& condition) {
  for (const auto end = std::chrono::steady_clock::now() + 180s; std::chrono::steady_clock::now() < end;) {
    try {
      if (condition()) return true;
    } catch (const Failure&) {  // NOLINT(bugprone-empty-catch): it means "not yet"
    }
    std::this_thread::sleep_for(50ms);
  }
  return false;
}

TestNode& TestNode::get() {
  static TestNode node;
  return node;
}

std::string TestNode::properties() const {
  std::string listeners;
  for (const auto& [name, port] : ports_) listeners += fmt::format(",{}://127.0.0.1:{}", name, port);
  return fmt::format(R"(
process.roles=broker,controller
node.id=1
broker.rack=west
log.dirs={0}/data
listeners={1}
advertised.listeners={1}
listener.security.protocol.map=PLAIN:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL:SASL_SSL,MUTUAL:SSL,MUTUAL12:SSL
inter.broker.listener.name=PLAIN
controller.listener.names=CONTROLLER
controller.quorum.bootstrap.servers=127.0.0.1:{2}
authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
super.users=User:ANONYMOUS
log.cleaner.dedupe.buffer.size=2097152
num.network.threads=1
ssl.keystore.type=PEM
ssl.keystore.location={0}/server.pem
ssl.truststore.type=PEM
ssl.truststore.location={0}/ca.pem
listener.name.mutual.ssl.client.auth=required
listener.name.mutual12.ssl.client.auth=required
listener.name.mutual12.ssl.enabled.protocols=TLSv1.2
{3}.sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER
{3}.plain.sasl.jaas.config={4}.plain.PlainLoginModule required user_app="plain-secret";
{3}.scram-sha-256.sasl.jaas.config={4}.scram.ScramLoginModule required;
{3}.scram-sha-512.sasl.jaas.config={4}.scram.ScramLoginModule required;
{3}.oauthbearer.sasl.jaas.config={4}.oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="b";
)",
                     directory.string(), listeners.substr(1), ports_.at("CONTROLLER"), "listener.name.sasl",
                     "org.apache.kafka.common.security");
}

TestNode::TestNode()
    : directory(std::filesystem::temp_directory_path() / fmt::format("herald-kafka-{}", getpid())),
      authority(pki::make_authority({"test authority"}, 24h, std::chrono::system_clock::now())),
      server(
          pki::Issuer(authority).issue({"server"}, {"broker.test"}, 24h, std::chrono::system_clock::now())),
      ports_(free_ports({"PLAIN", "CONTROLLER", "SASL", "MUTUAL", "MUTUAL12"})) {
  std::filesystem::create_directory(directory);
  std::ofstream(directory / "ca.pem") << authority.certificate;
  std::ofstream(directory / "server.pem") << server.key << server.certificate;
  const std::string file = directory / "server.properties";
  std::ofstream(file) << properties();
  // An older release leaves room to raise metadata.version.
  output_of(fmt::format("\"$KAFKA_HOME/bin/kafka-storage.sh\" format --standalone -r 3.9-IV0 -t {} -c {}",
                        cluster_id, file));

  const std::string start = fmt::format(
      "LOG_DIR={0} KAFKA_HEAP_OPTS=-Xmx256m exec \"$KAFKA_HOME/bin/kafka-server-start.sh\" {1} >{0}/log 2>&1",
      directory.string(), file);
  process_ = fork();
  if (process_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    execl("/bin/sh", "sh", "-c", start.c_str(), nullptr);
    _exit(1);
  }
  for (const auto& [name, port] : ports_) {
    const Address listener = address(name);
    const bool plain = name == "PLAIN" || name == "CONTROLLER";
    eventually([&] {
      if (waitpid(process_, nullptr, WNOHANG) != 0) {
        throw std::runtime_error("Kafka stopped:\n" + output_of("tail -30 " + (directory / "log").string()));
      }
      return plain ? !Connection(listener, {}).versions().calls.empty()
                   : !probe_certificate(listener, "", 30s).empty();
    });
  }
}

TestNode::~TestNode() {
  kill(process_, SIGKILL);
  waitpid(process_, nullptr, 0);
  std::filesystem::remove_all(directory);
}

Connection TestNode::connect(const std::string& listener, Settings settings) const {
  settings.timeout = 60s;
  return {address(listener), settings};
}

void TestNode::register_stopped_broker(int id) const {
  constexpr Api registration{"BrokerRegistration", 62, {4, 4}};
  Connection controller = connect("CONTROLLER");
  Writer request;
  request.int32(id).string(cluster_id).raw(random_bytes(uuid_size));
  request.count(1).string("PLAIN").string("stopped.invalid").int16(9092).int16(0).end();
  request.each(controller.versions().supported_features, [&](const auto& feature) {
    request.string(feature.first).int16(feature.second.min).int16(feature.second.max);
  });
  // No rack, not from ZooKeeper, one log directory, no earlier epoch.
  request.null().int8(false).count(1).raw(random_bytes(uuid_size)).int32(-1).int32(-1);
  ask(controller, registration, request, [&](Reader& reply) {
    reply.skip(throttle_time_size);
    require({reply.error()}, controller, registration);
  });
}

std::string TestNode::tool(const std::string& script, const std::string& arguments) const {
  return output_of(fmt::format("\"$KAFKA_HOME/bin/{}\" --bootstrap-server {} {}", script,
                               to_string(address("PLAIN")), arguments));
}

}  // namespace herald::kafka
