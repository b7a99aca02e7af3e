#include "kube/config.h"

#include <gmock/gmock.h>

#include "base/error.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/json.h"
#include "kube/credentials.h"
#include "kube/timestamp.h"
#include "kube/url.h"

namespace herald::kube {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Kubeconfig : public testing::Test {
 protected:
  Kubeconfig() {
    std::filesystem::create_directories(home / ".kube");
    setenv("HOME", home.c_str(), 1);
    for (const char* name :
         {"KUBECONFIG", "KUBERNETES_SERVICE_HOST", "HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy"}) {
      unsetenv(name);
    }
  }
  ~Kubeconfig() override { std::filesystem::remove_all(home); }

  std::string save(const std::string& name, const std::string& text) const {
    write_file_atomically(home / name, text, 0700);
    return home / name;
  }

  Config load(const std::string& user, const std::string& cluster = "server: 'https://api:6443'") const {
    save(".kube/config",
         "current-context: c\ncontexts: [{name: c, context: {cluster: k, user: u}}]\n"
         "clusters: [{name: k, cluster: {" +
             cluster + "}}]\nusers: [{name: u, user: {" + user + "}}]\n");
    return load_config();
  }

  Config with_plugin(const std::string& script, const std::string& more = {}) const {
    save(".kube/plugin", "#!/bin/sh\ncd \"$HOME\"\n" + script);
    return load(
        "exec: {apiVersion: client.authentication.k8s.io/v1, interactiveMode: Never, command: ./plugin" +
        more + "}");
  }

  const std::filesystem::path home = testing::TempDir() + "herald-" + sha256_hex(random_bytes(8));
};

TEST_F(Kubeconfig, ReadsEachFormOfCredential) {
  save(".kube/token", "from-file\r\n");
  const struct {
    const char* user;
    const char* authorization;
  } cases[] = {{"", ""},
               {"token: 0123", "Bearer 0123"},
               {"token: \"abc\\n\"", "Bearer abc"},
               {"tokenFile: token, token: older", "Bearer from-file"},
               {"tokenFile: absent, token: older", "Bearer older"},
               {"username: a, password: b", "Basic YTpi"},
               {"auth-provider: {name: oidc, config: {id-token: jwt}}", "Bearer jwt"},
               {"token: given, exec: {apiVersion: v1, command: absent}", "Bearer given"}};
  for (const auto& row : cases) {
    EXPECT_EQ(CredentialSource(load(row.user)).current()->authorization, row.authorization) << row.user;
  }
}

TEST_F(Kubeconfig, ReadsFilesBesideItselfAndInlineData) {
  save(".kube/ca.crt", "authority");
  const Config config = load(
      "client-certificate-data: Y2VydA==, client-key: ca.crt, as: ann, as-groups: [x], as-user-extra: {a/b: "
      "[c]}",
      "server: api, certificate-authority: ca.crt, tls-server-name: other, proxy-url: 'socks5://p'");
  EXPECT_EQ(config.authorities, "authority");
  EXPECT_EQ(config.certificate, "cert");
  EXPECT_EQ(config.key, "authority");
  EXPECT_EQ(config.tls_server_name, "other");
  EXPECT_EQ(config.proxy, "socks5://p");
  EXPECT_EQ(config.namespace_name, "default");
  EXPECT_EQ(config.impersonation,
            (decltype(config.impersonation){
                {"Impersonate-User", "ann"}, {"Impersonate-Group", "x"}, {"Impersonate-Extra-a%2Fb", "c"}}));
}

TEST_F(Kubeconfig, MergesFilesWithTheFirstDefinitionWinningWhole) {
  const std::string first = save("first", "clusters: [{name: k, cluster: {server: one}}]\nusers: null\n");
  const std::string second = save("second", R"(
current-context: c
clusters: [{name: k, cluster: {server: two, tls-server-name: two}}]
contexts: [{name: c, context: {cluster: k, namespace: kafka}}, {name: d, context: {cluster: k}}])");
  setenv("KUBECONFIG", ("/absent::" + save("empty", "") + ":" + first + ":" + second).c_str(), 1);
  EXPECT_EQ(load_config().server, "one");
  EXPECT_EQ(load_config().tls_server_name, "");
  EXPECT_EQ(load_config().namespace_name, "kafka");
  EXPECT_EQ(load_config({.context = "d"}).namespace_name, "default");
  EXPECT_EQ(load_config({.namespace_name = "flag"}).namespace_name, "flag");
  EXPECT_EQ(load_config({.kubeconfig = second}).server, "two");
  EXPECT_THAT([] { load_config({.context = "x"}); },
              ThrowsMessage<Error>(HasSubstr("no context 'x'; choose from c, d")));
}

TEST_F(Kubeconfig, NamesWhatIsWrong) {
  EXPECT_THAT([] { load_config(); }, ThrowsMessage<Error>(HasSubstr("no kubeconfig found")));
  const struct {
    const char* user;
    const char* cluster;
    const char* message;
  } cases[] = {
      {"", "", "config:3: the URL has no valid host"},
      {"client-key-data: '!'", "server: a", "config:4: client-key-data: not valid base64"},
      {"", "server: a, certificate-authority: absent", ".kube/absent"},
      {"", "server: a, certificate-authority-data: YQ==, insecure-skip-tls-verify: true", "contradicts"},
      {"auth-provider: {name: gcp}", "server: a", "'gcp' is not supported"},
      {"exec: {command: x}", "server: a", "lacks command or apiVersion"}};
  for (const auto& row : cases) {
    EXPECT_THAT([&] { load(row.user, row.cluster); }, ThrowsMessage<Error>(HasSubstr(row.message)));
  }
}

TEST_F(Kubeconfig, InAPodBracketsAnIpv6Host) {
  save("ca.crt", "authority");
  setenv("KUBERNETES_SERVICE_HOST", "fd00::1", 1);
  setenv("KUBERNETES_SERVICE_PORT", "443", 1);
  EXPECT_EQ(in_cluster_config(home).server, "https://[fd00::1]:443");
}

TEST_F(Kubeconfig, RereadsATokenFileEachMinute) {
  const auto now = pki::Time::clock::now();
  CredentialSource source({.token_file = save("token", "one")});
  EXPECT_EQ(source.current(now)->authorization, "Bearer one");
  save("token", "two");
  EXPECT_EQ(source.current(now + 50s)->authorization, "Bearer one");
  EXPECT_EQ(source.current(now + 61s)->authorization, "Bearer two");
  save("token", "");
  EXPECT_EQ(source.current(now + 200s)->authorization, "Bearer two");
}

TEST_F(Kubeconfig, KeepsAPluginsTokenUntilItExpires) {
  CredentialSource source(
      with_plugin(R"sh(echo "$KUBERNETES_EXEC_INFO" >info; echo >>runs
      echo "{\"status\": {\"token\": \"$1 $WHO $(wc -l <runs)\", \"expirationTimestamp\": \"2030-01-01T02:00:00.5+02:00\"}}")sh",
                  ", args: ['$x; y'], env: [{name: WHO, value: ann}], provideClusterInfo: true"));
  const pki::Time expiry = parse_time("2030-01-01T00:00:00Z").value();
  EXPECT_EQ(micro_time(expiry + 5us), "2030-01-01T00:00:00.000005Z");
  EXPECT_EQ(source.current(expiry - 1h)->authorization, "Bearer $x; y ann 1");
  EXPECT_EQ(source.current(expiry - 1s)->authorization, "Bearer $x; y ann 1");
  EXPECT_EQ(source.current(expiry)->authorization, "Bearer $x; y ann 2");
  EXPECT_EQ(Json::parse(read_file(home / "info")), R"({"apiVersion": "client.authentication.k8s.io/v1",
      "kind": "ExecCredential", "spec": {"interactive": false, "cluster": {"server": "https://api:6443"}}})"_json);
}

TEST_F(Kubeconfig, NamesWhatIsWrongWithAPlugin) {
  const std::pair<const char*, const char*> cases[] = {
      {"exit 3", "plugin: failed"}, {"echo hello", "printed no ExecCredential"}, {"exec yes", "over 1 MiB"}};
  for (const auto& row : cases) {
    EXPECT_THAT([&] { CredentialSource(with_plugin(row.first)).current(); },
                ThrowsMessage<Error>(HasSubstr(row.second)));
  }
  EXPECT_THAT(
      [&] {
        CredentialSource(load("exec: {apiVersion: v1, command: ./absent, installHint: get it}")).current();
      },
      ThrowsMessage<Error>(HasSubstr("No such file or directory; get it")));
}

TEST_F(Kubeconfig, TakesTheProxyFromTheEnvironmentUnlessExempt) {
  setenv("https_proxy", "proxy:3128", 1);
  setenv("NO_PROXY", "Example.com, .sub.org,10.96.0.0/12,fd00::/8,one:8443,192.0.2.1:443", 1);
  for (const std::string host : {"example.com", "a.example.com", "a.sub.org", "10.111.0.1", "[fd12::1]",
                                 "one:8443", "192.0.2.1", "localhost", "127.0.0.2", "[::1]"}) {
    EXPECT_EQ(load("", "server: '" + host + "'").proxy, "") << host;
  }
  for (const std::string host :
       {"notexample.com", "sub.org", "10.112.0.1", "[fe80::1]", "one", "192.0.2.1:6443"}) {
    EXPECT_EQ(load("", "server: '" + host + "'").proxy, "proxy:3128") << host;
  }
}

TEST(Url, IsParsedOrRefused) {
  EXPECT_EQ(parse_url("HTTPS://[::1]:6443/a/b/", "http", ""), (Url{"https", "", "", "::1", 6443, "/a/b"}));
  EXPECT_EQ(parse_url("u:p%40:@Host/", "http", ""), (Url{"http", "u", "p@:", "host", 80, ""}));
  for (const char* bad :
       {"", "ftp://a", "a:0", "a:65536", "a:x", "a:", "::1", "[a]", "a b", "https:///path"}) {
    EXPECT_THROW(parse_url(bad, "https", ""), Error) << bad;
  }
}

}  // namespace
}  // namespace herald::kube
