#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <map>
#include <string>

#include "kafka/connection.h"
#include "pki/authority.h"

namespace herald::kafka {

// One real Kafka process, both broker 1 and controller, shared by all tests. Its listeners:
//   PLAIN, CONTROLLER  plaintext
//   SASL               SASL_SSL with every mechanism; PLAIN has the user "app" with the password
//   "plain-secret" MUTUAL, MUTUAL12   TLS with a client certificate; the latter only in TLS 1.2
// Its certificate has the one name "broker.test".
class TestNode {
 public:
  static TestNode& get();
  ~TestNode();

  Address address(const std::string& listener) const { return {"127.0.0.1", ports_.at(listener)}; }
  Connection connect(const std::string& listener = "PLAIN", Settings settings = {}) const;
  // Runs a script from Kafka's bin against PLAIN and returns what it printed.
  std::string tool(const std::string& script, const std::string& arguments) const;
  // Leaves the record that a stopped broker would, without the cost of a second JVM.
  void register_stopped_broker(int id) const;

  const std::string cluster_id = "hEra1d-t_sTc1uSter0IdA";
  std::filesystem::path directory;
  pki::KeyPair authority;
  pki::KeyPair server;

 private:
  TestNode();
  std::string properties() const;

  std::map<std::string, std::uint16_t> ports_;
  pid_t process_ = 0;
};

// Throws unless the command succeeds.
std::string output_of(const std::string& command);
// Changes reach a broker a moment after the controller has accepted them.
bool eventually(const std::function<bool()>& condition);

}  // namespace herald::kafka
