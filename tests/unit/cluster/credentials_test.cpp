#include "cluster/credentials/issuing.h"
#include "tests/unit/cluster/scene.h"

namespace herald::cluster {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

class Rotation : public testing::Test {
 protected:
  Rotation() { renew(authority, renewal, made); }
  const std::string& signer() const { return authority.current.pair.certificate; }

  const Moment made = make_world().now;
  Renewal renewal{.name = "test", .lifetime = 900s, .overlap = 50s};
  Authority authority;
};

TEST_F(Rotation, TrustsThenSignsThenForgets) {
  const std::string old = signer();
  renew(authority, renewal, made + 599s);
  EXPECT_EQ(authority.bundle(), old);
  renew(authority, renewal, made + 600s);
  const std::string fresh = authority.next.pair.certificate;
  EXPECT_NE(pki::inspect(fresh).subject, pki::inspect(old).subject);
  const struct {
    std::chrono::seconds age;
    bool taken_up;
    std::string signer;
    std::string bundle;
  } steps[] = {{649s, true, old, old + fresh},    {700s, false, old, old + fresh},
               {700s, true, fresh, fresh + old},  {749s, true, fresh, fresh + old},
               {800s, false, fresh, fresh + old}, {800s, true, fresh, fresh}};
  for (const auto& step : steps) {
    renewal.taken_up = step.taken_up;
    renew(authority, renewal, made + step.age);
    EXPECT_TRUE(signer() == step.signer && authority.bundle() == step.bundle) << &step - steps;
  }
}

TEST_F(Rotation, DoesNotWaitPastTheEnd) {
  const std::string old = signer();
  renew(authority, renewal, made + 600s);
  renew(authority, renewal, made + 900s);
  EXPECT_NE(signer(), old);
}

TEST_F(Rotation, FollowsEachRequestOnce) {
  renewal.request = "now";
  renewal.taken_up = true;
  for (const auto age : {0s, 50s, 100s, 150s}) {
    renew(authority, renewal, made + age);
    EXPECT_EQ(authority.rotating(), age < 100s);
  }
}

TEST_F(Rotation, ReissuesALeafOnlyWhenItNoLongerFits) {
  Keyring keyring({});
  const auto reissued = [&](const Leaf& leaf, std::chrono::seconds age) {
    const std::string before = keyring.get("leaf");
    keyring = Keyring(keyring.data());
    keyring.keep_issued("leaf", authority, leaf, made + age);
    return keyring.get("leaf") != before;
  };
  EXPECT_TRUE(reissued({{"leaf"}, {"a"}, 90s}, 0s));
  EXPECT_FALSE(reissued({{"leaf"}, {"a"}, 90s}, 59s));
  EXPECT_TRUE(reissued({{"leaf"}, {"a"}, 90s}, 60s));
  EXPECT_TRUE(reissued({{"leaf"}, {"b"}, 90s, true}, 60s));
  EXPECT_EQ(pki::inspect(split_pem(keyring.get("leaf")).certificate).names, (Strings{"a", "b"}));
  authority = {};
  renew(authority, renewal, made);
  EXPECT_TRUE(reissued({{"leaf"}, {"a", "b"}, 90s}, 60s));
}

class Credentials : public Scene {
 protected:
  void supply(const StringMap& data) {
    world.named[{Kind::secret, "mine"}] = make_object(Secret{data});
    reconcile();
  }
  StringMap certificate(const Strings& names, std::chrono::seconds age = 0s) const {
    const auto pair = pki::Issuer(issuer).issue({"mine"}, names, 1h, world.now - age);
    return {{"tls.crt", pair.certificate}, {"tls.key", pair.key}};
  }
  std::string file(const char* name) const { return lookup(world.secret_data("events-broker-0-plan"), name); }

  pki::KeyPair issuer = pki::make_authority({"issuer"}, 100h, world.now - 10h);
};

TEST_F(Credentials, ALostAuthorityStaysTrustedWhileANewOneTakesOver) {
  reconcile();
  start(0);
  const std::string trusted = file("internal-ca.pem");
  const std::string own = file("internal.pem");
  world.objects.erase({Kind::secret, "events-authorities"});
  reconcile();
  EXPECT_THAT(condition("CredentialsValid"), HasSubstr("the key of the internal authority was lost"));
  EXPECT_THAT(file("internal-ca.pem"), testing::StartsWith(trusted + "-----BEGIN"));
  EXPECT_EQ(file("internal.pem"), own);

  wish(R"({"listeners": [{"name": "x", "type": "internal", "port": 9093, "tls": true}]})");
  reconcile();
  EXPECT_TRUE(pki::signed_by(split_pem(file("listener.x.pem")).certificate,
                             world.secret_data("events-ca").at("ca.crt")));
}

TEST_F(Credentials, ABadCertificateIsReportedAndNotRolledOut) {
  wish(
      R"({"brokers": {"replicas": 1}, "listeners": [{"name": "x", "type": "internal", "port": 9092, "tls": true,
    "advertisedHost": "b{id}", "bootstrap": {"enabled": false}, "certificate": {"secretName": "mine"}}]})");
  reconcile();
  EXPECT_THAT(condition("CredentialsValid"), HasSubstr("Secret/mine: it does not exist"));
  const StringMap good = certificate({"b0"});
  supply(good);
  start(0);
  const std::string keystore = file("listener.x.pem");
  EXPECT_EQ(keystore, good.at("tls.key") + good.at("tls.crt"));

  const std::pair<StringMap, const char*> cases[] = {
      {certificate({"b0"}, 2h), "has expired"},
      {certificate({"b0"}, -1h), "not valid yet"},
      {certificate({"other"}), "lacks the name b0"},
      {{{"tls.crt", good.at("tls.crt")}}, "tls.key is missing"},
      {{{"tls.crt", good.at("tls.crt")}, {"tls.key", issuer.key}}, "Secret/mine"},
      {{{"tls.crt", good.at("tls.crt")}, {"tls.key", good.at("tls.key")}, {"ca.crt", "x"}},
       "ca.crt holds no"}};
  for (const auto& [data, cause] : cases) {
    supply(data);
    EXPECT_THAT(condition("CredentialsValid"), HasSubstr(cause));
    EXPECT_EQ(file("listener.x.pem"), keystore) << cause;
  }

  supply(certificate({"b0"}));
  EXPECT_NE(file("listener.x.pem"), keystore);
  EXPECT_EQ(outdated(0), "");
  auto larger = std::make_shared<KafkaCluster>(*world.cluster);
  larger->spec.brokers.replicas = 2;
  world.cluster = larger;
  reconcile();
  EXPECT_THAT(decision.plans.at(1).wanted.waiting, HasSubstr("lacks the name b1"));
}

TEST_F(Credentials, ABadPasswordIsRefusedWithoutBeingQuoted) {
  wish(R"({"users": [{"name": "app", "passwordSecret": {"name": "mine", "key": "password"}}]})");
  const std::pair<const char*, const char*> cases[] = {
      {"hunter2\n", "line break"}, {"hunter2\xff", "not UTF-8"}, {"", "missing or empty"}};
  for (const auto& [password, cause] : cases) {
    supply({{"password", password}});
    EXPECT_THAT(condition("CredentialsValid"), AllOf(HasSubstr(cause), Not(HasSubstr("hunter2"))));
  }
  supply({{"password", "a \"b\" \\ ${x} é"}});
  EXPECT_EQ(condition("CredentialsValid"), "");
}

TEST_F(Credentials, SecretSettingsStayOutOfThePlanAndWaitForTheirTurn) {
  wish(R"({"brokers": {"replicas": 1}, "listeners": [{"name": "x", "type": "internal", "port": 9092,
    "authentication": {"type": "custom", "mechanism": "PLAIN", "secretName": "mine"}}]})");
  supply({{"plain.sasl.jaas.config", "hunter2\n"}});
  start(0);
  const std::string name = plan(0).secret_settings.at("x");
  EXPECT_THAT(dump(manifest(Kind::config_map, "events-broker-0-plan").body), Not(HasSubstr("hunter2")));
  supply({{"ssl.client.auth", "none"}});
  EXPECT_THAT(condition("CredentialsValid"), HasSubstr("ssl.client.auth is not a SASL setting"));
  EXPECT_EQ(outdated(0), "");
  supply({{"plain.sasl.jaas.config", "another"}});
  EXPECT_EQ(outdated(0), "its settings changed");
  EXPECT_EQ(plan(0).secret_settings.at("x"), name);
  EXPECT_EQ(file(name.c_str()), "plain.sasl.jaas.config=hunter2\n");
}

}  // namespace
}  // namespace herald::cluster
