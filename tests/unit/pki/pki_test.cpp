#include <gmock/gmock.h>

#include <algorithm>

#include "base/error.h"
#include "base/files.h"
#include "base/hash.h"
#include "pki/authority.h"

namespace herald::pki {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::ThrowsMessage;

// Checked by the openssl command, in a folder of the test's own.
class Pki : public testing::Test {
 protected:
  Pki() {
    std::filesystem::create_directory(folder);
    save("ca.crt", authority.certificate);
    save("ca.key", authority.key);
  }
  ~Pki() override { std::filesystem::remove_all(folder); }

  void save(const char* name, const std::string& text) const { write_file_atomically(folder / name, text); }
  std::string load(const char* name) const { return read_file(folder / name); }

  std::string openssl(const std::string& arguments) const {
    const int status =
        std::system(("cd " + folder.string() + " && openssl " + arguments + " >out 2>errors").c_str());
    EXPECT_EQ(status, 0) << arguments << "\n" << load("errors");
    return load("out");
  }

  // Leaves NAME.crt and NAME.key.
  std::string request(const std::string& name, const std::string& arguments) const {
    openssl("req -x509 -noenc -newkey ec -pkeyopt ec_paramgen_curve:P-256 -keyout " + name + ".key -out " +
            name + ".crt " + arguments);
    return load((name + ".crt").c_str());
  }

  const std::filesystem::path folder = testing::TempDir() + "herald-" + sha256_hex(random_bytes(8));
  const Time now = std::chrono::floor<std::chrono::seconds>(Time::clock::now());
  const KeyPair authority = make_authority({"authority", "herald"}, 48h, now);
};

TEST_F(Pki, IssuesWhatOpensslAcceptsForServersAndClients) {
  const KeyPair leaf = Issuer(authority).issue(
      {"broker-0", "herald"}, {"B0.Example.com.", "b0.example.com", "10.0.0.1", "[FD00:0::1]"}, 1h, now);
  save("leaf.crt", leaf.certificate);
  save("leaf.key", leaf.key);
  for (const std::string check :
       {"-purpose sslserver -verify_hostname b0.example.com", "-purpose sslclient -verify_ip fd00::1"}) {
    EXPECT_THAT(openssl("verify -x509_strict -CAfile ca.crt " + check + " leaf.crt"), HasSubstr("OK"));
  }
  EXPECT_THAT(leaf.key, testing::StartsWith("-----BEGIN PRIVATE KEY-----"));
  EXPECT_EQ(openssl("pkey -in leaf.key -pubout"), openssl("x509 -in leaf.crt -noout -pubkey"));
  EXPECT_EQ(inspect(leaf.certificate),
            (CertificateInfo{.subject = "CN=broker-0,O=herald",
                             .names = {"b0.example.com", "10.0.0.1", "fd00::1"},
                             .not_before = now - 5min,
                             .not_after = now + 1h,
                             .fingerprint = sha256_hex(openssl("x509 -in leaf.crt -outform DER"))}));
  EXPECT_TRUE(inspect(authority.certificate).authority);
}

TEST_F(Pki, EndsALeafWithItsAuthority) {
  EXPECT_EQ(
      inspect(Issuer(authority).issue({"a"}, {}, std::chrono::seconds::max(), now).certificate).not_after,
      now + 48h);
  EXPECT_GT(inspect(request("long", "-subj /CN=a -days 2000000")).not_after, now + std::chrono::years(100));
}

TEST_F(Pki, RefusesANameThatIsNoHost) {
  for (const char* name : {"", "a,DNS:b", "a b", "a:9092", "é.example", "a.*.b", "*."}) {
    EXPECT_THAT([&] { Issuer(authority).issue({"a"}, {name}, 1h, now); },
                ThrowsMessage<Error>(HasSubstr("not a host name")))
        << name;
  }
}

// The expected values are those of Java 17's X500Principal.getName().
TEST_F(Pki, PrintsSubjectsAsJavaDoes) {
  EXPECT_EQ(inspect(Issuer(authority).issue({"#a,O=b+c#;é ", "<\"\\>"}, {}, 1h, now).certificate).subject,
            R"(CN=\#a\,O\=b\+c\#\;é\ ,O=\<\"\\\>)");
  EXPECT_EQ(
      inspect(request("rich", "-subj /DC=org/C=DE/street=Way/OU=a+UID=b/CN=c/emailAddress=j@k")).subject,
      "1.2.840.113549.1.9.1=#16036a406b,CN=c,OU=a+UID=b,STREET=Way,C=DE,DC=org");
  const std::string long_name(100, 'x');
  EXPECT_EQ(inspect(Issuer(authority).issue({long_name}, {}, 1h, now).certificate).subject,
            "CN=" + long_name);
}

TEST_F(Pki, CoversNamesAsClientsDo) {
  const std::string leaf =
      Issuer(authority)
          .issue({"cn.example"}, {"*.kafka.example", "plain", "10.0.0.1", "fd00::1"}, 1h, now)
          .certificate;
  for (const char* host :
       {"b0.kafka.example", "B0.Kafka.Example.", "plain", "10.0.0.1", "fd00:0::1", "[fd00::1]"}) {
    EXPECT_TRUE(covers(leaf, host)) << host;
  }
  for (const char* host :
       {"kafka.example", "a.b.kafka.example", ".kafka.example", "cn.example", "10.0.0.2", ""}) {
    EXPECT_FALSE(covers(leaf, host)) << host;
  }
}

TEST_F(Pki, TellsAnAuthorityFromItsSuccessor) {
  const KeyPair successor = make_authority({"authority", "herald"}, 48h, now);
  const std::string expired = Issuer(authority).issue({"a"}, {}, 1h, now - 24h).certificate;
  EXPECT_TRUE(signed_by(expired, authority.certificate));
  EXPECT_FALSE(signed_by(expired, successor.certificate));
  EXPECT_FALSE(signed_by(expired, ""));
  const std::string bundle = successor.certificate + "a comment\n" + authority.certificate;
  EXPECT_TRUE(signed_by(expired, bundle));
  EXPECT_THAT(split_bundle(bundle), testing::ElementsAre(successor.certificate, authority.certificate));
}

TEST_F(Pki, NormalisesEachKindOfKey) {
  for (const std::string make :
       {"genrsa -traditional 2048", "genpkey -algorithm ED25519", "ecparam -genkey -name secp384r1"}) {
    const std::string key = openssl(make);
    save("user.key", key);
    const std::string certificate = openssl("req -x509 -key user.key -subj /CN=user");
    EXPECT_EQ(normalise(certificate, key, ""),
              (KeyPair{certificate, openssl("pkcs8 -topk8 -nocrypt -in user.key")}))
        << make;
  }
}

TEST_F(Pki, NormalisesAChainAsPeopleSaveIt) {
  const std::string root = request("root", "-subj /CN=root");
  const std::string middle = request("middle", "-subj /CN=middle -CA root.crt -CAkey root.key");
  const std::string leaf = request("leaf", "-subj /CN=leaf -CA middle.crt -CAkey middle.key");
  const KeyPair clean{leaf + middle + root, load("leaf.key")};
  const auto with_line_ends = [](const std::string& text, const char* end) {
    std::string changed;
    for (const char c : text) changed += c == '\n' ? end : std::string(1, c);
    return changed;
  };
  for (const std::string& saved :
       {root + leaf + authority.certificate + middle + leaf, "\xEF\xBB\xBF" + clean.certificate,
        with_line_ends(clean.certificate, "\r\n"), with_line_ends(clean.certificate, "\n    "),
        leaf.substr(0, leaf.size() - 1) + middle + root, "subject=x\n" + clean.key + clean.certificate}) {
    EXPECT_EQ(normalise(saved, with_line_ends(leaf + clean.key, "\r\n"), ""), clean) << saved;
  }
  EXPECT_TRUE(signed_by(leaf + middle, root));
  EXPECT_TRUE(signed_by(leaf, middle));
  EXPECT_FALSE(signed_by(leaf, root));
}

TEST_F(Pki, SaysWhyAPairIsUnusable) {
  const struct {
    KeyPair pair;
    const char* message;
  } cases[] = {
      {{"", authority.key}, "Secret x: no certificate found"},
      {{authority.certificate + authority.certificate.substr(0, 200), authority.key},
       "certificate 2 is damaged"},
      {{authority.certificate, authority.key.substr(0, 100)}, "no readable private key"},
      {{authority.certificate, openssl("pkey -in ca.key -aes128 -passout pass:secret")}, "is encrypted"},
      {{authority.certificate, openssl("ec -in ca.key -aes128 -passout pass:secret")}, "is encrypted"},
      {{authority.certificate, make_authority({"other"}, 1h, now).key}, "does not belong"},
      {{std::string(5 << 20, 'x'), authority.key}, "over 4 MiB"},
  };
  for (const auto& row : cases) {
    EXPECT_THAT([&] { normalise(row.pair.certificate, row.pair.key, "Secret x"); },
                ThrowsMessage<Error>(HasSubstr(row.message)));
  }
}

}  // namespace
}  // namespace herald::pki
