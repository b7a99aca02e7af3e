#include "kafka/client_config.h"

#include <gmock/gmock.h>

#include "base/error.h"
#include "listeners/properties.h"
#include "pki/authority.h"

namespace herald::kafka {
namespace {

using namespace std::chrono_literals;

TEST(Addresses, AreParsedAsClientsDo) {
  EXPECT_THAT(parse_addresses(" a:1, [::1]:9092,,PLAINTEXT://b_c.d:65535 "),
              testing::ElementsAre(Address{"a", 1}, Address{"::1", 9092}, Address{"b_c.d", 65535}));
  EXPECT_EQ(to_string({"::1", 9092}), "[::1]:9092");
  for (const char* bad : {"a", "[::1]", "a:", "a:0", "a:65536", "a:1x", ":1", "a/b:1"}) {
    EXPECT_THROW(parse_addresses(bad), Error) << bad;
  }
}

TEST(ClientConfig, ReadsALoginInEitherSpelling) {
  const struct {
    const char* behaviour;
    const char* text;
    const char* password;
  } cases[] = {
      {"Java",
       "sasl.mechanism=PLAIN\nsasl.jaas.config=x.Module required username=\"app\" password=\"a b=c;\";",
       "a b=c;"},
      {"Java's two layers of escapes",
       "sasl.mechanism=PLAIN\nsasl.jaas.config=M required username='app' \\\n  password = "
       "\"\\u00f6\\\\\"\\\\\\\\\";",
       "ö\"\\"},
      {"no quotes", "sasl.mechanism=PLAIN\nsasl.jaas.config=M required username=app password=secret;",
       "secret"},
      {"librdkafka has no escapes", "sasl.password=ö\\n#\\\nsasl.mechanisms=PLAIN\nsasl.username=app",
       "ö\\n#\\"},
      {"Windows line ends", "sasl.mechanism = plain \r\nsasl.username = app\r\nsasl.password=secret\r\n",
       "secret"},
  };
  for (const auto& row : cases) {
    SCOPED_TRACE(row.behaviour);
    const auto config =
        parse_client_config(std::string("\xEF\xBB\xBFsecurity.protocol=sasl_plaintext\n") + row.text, "file");
    ASSERT_EQ(security_protocol(config.settings), "SASL_PLAINTEXT");
    EXPECT_EQ(config.settings.sasl->mechanism, "PLAIN");
    EXPECT_EQ(config.settings.sasl->username, "app");
    EXPECT_EQ(config.settings.sasl->password, row.password);
  }
}

TEST(ClientConfig, ReadsInlinePemWithOrWithoutLineBreaks) {
  const auto now = std::chrono::system_clock::now();
  const pki::KeyPair authority = pki::make_authority({"authority"}, 1h, now);
  const pki::KeyPair own = pki::Issuer(authority).issue({"app"}, {"app"}, 1h, now);
  std::string one_line = authority.certificate + own.certificate;
  std::replace(one_line.begin(), one_line.end(), '\n', ' ');
  const ClientConfig config =
      parse_client_config(listeners::write_properties({{"bootstrap.servers", "a:1"},
                                                       {"security.protocol", "SSL"},
                                                       {"ssl.truststore.certificates", one_line},
                                                       {"ssl.certificate.pem", own.certificate},
                                                       {"ssl.keystore.key", own.key}}),
                          "file");
  EXPECT_THAT(config.bootstrap, testing::ElementsAre(Address{"a", 1}));
  EXPECT_EQ(config.settings.tls->authorities, authority.certificate + own.certificate);
  EXPECT_EQ(config.settings.tls->certificate, own.certificate);
  EXPECT_EQ(config.settings.tls->key, own.key);
}

TEST(ClientConfig, VerifiesUnlessToldNotTo) {
  const auto tls = [](const std::string& line) {
    return *parse_client_config("security.protocol=SSL\n" + line, "file").settings.tls;
  };
  EXPECT_TRUE(tls("").verify_name && tls("").verify_chain);
  EXPECT_TRUE(tls("ssl.endpoint.identification.algorithm=https").verify_name);
  EXPECT_TRUE(tls("ssl.endpoint.identification.algorithm=htps").verify_name);
  EXPECT_FALSE(tls("ssl.endpoint.identification.algorithm=").verify_name);
  EXPECT_FALSE(tls("ssl.endpoint.identification.algorithm=none").verify_name);
  EXPECT_FALSE(tls("enable.ssl.certificate.verification=false").verify_chain);
}

TEST(ClientConfig, SaysWhatIsWrongAndWhere) {
  const std::string sasl = "security.protocol=SASL_SSL\n";
  const std::pair<std::string, const char*> cases[] = {
      {"\nsecurity.protocol=TLS", "file:2: security.protocol: TLS is not a protocol"},
      {sasl, "the default, GSSAPI"},
      {sasl + "sasl.mechanism=PLAIN\nsasl.username=app", "the password is missing"},
      {sasl + "sasl.mechanism=OAUTHBEARER\nsasl.oauthbearer.token.endpoint.url=https://idp.invalid",
       "does not fetch one"},
      {sasl + "sasl.mechanism=OAUTHBEARER\nsasl.oauthbearer.token.endpoint.url=file:/token",
       "a file cannot be named here"},
      {sasl + "ssl.ca.location=/ca.pem", "file:2: ssl.ca.location: a file cannot be named here"},
      {sasl + "ssl.ca.pem=nonsense", "neither PEM nor PKCS#12"},
      {sasl + "config.providers=env\nsasl.mechanism=${env:M}", "config providers"},
      {std::string("0\x82\x09\xCE\2\1\3\0\0", 9), "this is not text"},
  };
  for (const auto& row : cases) {
    EXPECT_THAT([&] { parse_client_config(row.first, "file"); },
                testing::ThrowsMessage<Error>(testing::HasSubstr(row.second)));
  }
}

}  // namespace
}  // namespace herald::kafka
