#include <fmt/core.h>
#include <gmock/gmock.h>

#include <fstream>

#include "kafka/access.h"
#include "kafka/metadata.h"
#include "kafka/sasl.h"
#include "kafka/wire.h"
#include "node.h"

namespace herald::kafka {
namespace {

using namespace std::chrono_literals;

// The kind of failure that a client meets, if any.
std::optional<FailureKind> attempt(const std::string& listener, const Settings& settings) {
  try {
    Connection connection = TestNode::get().connect(listener, settings);
    EXPECT_EQ(metadata(connection, no_topics).brokers.at(0).address, TestNode::get().address(listener));
    return std::nullopt;
  } catch (const Failure& failure) {
    return failure.kind();
  }
}

Tls trusting() {
  return {.authorities = TestNode::get().authority.certificate, .server_name = "broker.test"};
}

std::string unsigned_token(std::time_t expiry) {
  return uuid_to_text(R"({"alg":"none"})") + '.' +
         uuid_to_text(fmt::format(R"({{"sub":"app","exp":{}}})", expiry)) + '.';
}

TEST(Security, EachSettingConnectsOrFailsForItsOwnReason) {
  using enum FailureKind;
  const auto now = std::chrono::system_clock::now();
  const pki::KeyPair& authority = TestNode::get().authority;
  const pki::KeyPair stranger = pki::make_authority({"stranger"}, 1h, now);
  const auto with_certificate_from = [&](const pki::KeyPair& issuer) {
    const pki::KeyPair client = pki::Issuer(issuer).issue({"client"}, {"client"}, 1h, now);
    return Tls{authority.certificate, client.certificate, client.key, "broker.test"};
  };
  const Sasl plain{"PLAIN", "app", "plain-secret"};
  const struct {
    const char* behaviour;
    const char* listener;
    Settings settings;
    std::optional<FailureKind> want;
  } cases[] = {
      {"PLAIN", "SASL", {trusting(), plain}},
      {"a token", "SASL", {trusting(), Sasl{"OAUTHBEARER", "", unsigned_token(std::time(nullptr) + 3600)}}},
      {"mutual TLS", "MUTUAL", {with_certificate_from(authority)}},
      {"mutual TLS 1.2", "MUTUAL12", {with_certificate_from(authority)}},
      {"name check off", "SASL", {Tls{.authorities = authority.certificate, .verify_name = false}, plain}},
      {"the dialled address is the default name",
       "SASL",
       {Tls{authority.certificate}, plain},
       tls_wrong_name},
      {"another name",
       "SASL",
       {Tls{.authorities = authority.certificate, .server_name = "other.test"}},
       tls_wrong_name},
      {"another authority",
       "SASL",
       {Tls{.authorities = stranger.certificate, .server_name = "broker.test"}},
       tls_untrusted},
      {"the system's authorities", "SASL", {Tls{.server_name = "broker.test"}}, tls_untrusted},
      {"no client certificate", "MUTUAL", {trusting()}, tls_client_certificate},
      {"no client certificate in TLS 1.2", "MUTUAL12", {trusting()}, tls_client_certificate},
      {"a stranger's certificate", "MUTUAL", {with_certificate_from(stranger)}, tls_client_certificate},
      {"plaintext against TLS", "SASL", {}, tls_required},
      {"TLS against plaintext", "PLAIN", {trusting()}, tls_not_spoken},
      {"no SASL", "SASL", {trusting()}, closed},
      {"SASL where there is none", "PLAIN", {.sasl = plain}, sasl_not_enabled},
      {"another mechanism", "SASL", {trusting(), Sasl{"GSSAPI", "app", "x"}}, sasl_mechanism},
      {"a wrong password", "SASL", {trusting(), Sasl{"PLAIN", "app", "wrong"}}, sasl_credentials},
      {"an unknown user", "SASL", {trusting(), Sasl{"SCRAM-SHA-256", "nobody", "x"}}, sasl_credentials},
      {"an expired token",
       "SASL",
       {trusting(), Sasl{"OAUTHBEARER", "", unsigned_token(1000)}},
       sasl_credentials},
  };
  for (const auto& row : cases) EXPECT_EQ(attempt(row.listener, row.settings), row.want) << row.behaviour;
}

TEST(Security, ScramUsersAreAddedChangedAndRemoved) {
  TestNode& node = TestNode::get();
  Connection admin = node.connect();
  const std::string user = "a,b=c";
  for (const auto& [mechanism, name] :
       {std::pair{Scram::sha_256, "SCRAM-SHA-256"}, {Scram::sha_512, "SCRAM-SHA-512"}}) {
    SCOPED_TRACE(name);
    const auto log_in_with = [&](const char* password) {
      return attempt("SASL", {trusting(), Sasl{name, user, password}});
    };
    upsert_scram_user(admin, user, mechanism, "first");
    upsert_scram_user(admin, user, mechanism, R"(zwölf "${x}" \)");
    ASSERT_TRUE(eventually([&] { return !log_in_with(R"(zwölf "${x}" \)"); }));
    EXPECT_EQ(log_in_with("first"), FailureKind::sasl_credentials);
    std::ofstream(node.directory / "client.properties") << fmt::format(R"(
security.protocol=SASL_SSL
ssl.truststore.type=PEM
ssl.truststore.location={}/ca.pem
ssl.endpoint.identification.algorithm=
sasl.mechanism={}
sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required \
  username="a,b=c" password="zw\u00f6lf \\"${{x}}\\" \\\\";
)",
                                                                       node.directory.string(), name);
    EXPECT_THAT(
        output_of(fmt::format("\"$KAFKA_HOME/bin/kafka-cluster.sh\" cluster-id -b {} -c {}/client.properties",
                              to_string(node.address("SASL")), node.directory.string())),
        testing::HasSubstr(node.cluster_id));
    delete_scram_user(admin, user, mechanism);
    delete_scram_user(admin, user, mechanism);
    EXPECT_TRUE(
        eventually([&] { return log_in_with(R"(zwölf "${x}" \)") == FailureKind::sasl_credentials; }));
  }
}

TEST(Security, TheCertificateIsSeenWithOrWithoutCredentials) {
  TestNode& node = TestNode::get();
  for (const char* listener : {"SASL", "MUTUAL", "MUTUAL12"}) {
    EXPECT_EQ(probe_certificate(node.address(listener), "any.test", 60s), node.server.certificate)
        << listener;
  }
  EXPECT_EQ(node.connect("SASL", {trusting()}).peer_certificate(), node.server.certificate);
  EXPECT_THROW(probe_certificate(node.address("PLAIN"), "", 60s), Failure);
}

TEST(Security, AListenerNamesItsMechanisms) {
  Connection sasl = TestNode::get().connect("SASL", {trusting()});
  EXPECT_THAT(sasl_mechanisms(sasl),
              testing::UnorderedElementsAre("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER"));
  Connection plain = TestNode::get().connect();
  EXPECT_THAT(sasl_mechanisms(plain), testing::IsEmpty());
}

}  // namespace
}  // namespace herald::kafka
