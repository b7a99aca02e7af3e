#include <fmt/core.h>

#include <set>

#include "base/files.h"
#include "kube/parallel.h"
#include "kube/session.h"
#include "support.h"

namespace herald::kube {
namespace {

using RealClient = OnRealServer;

std::string user_seen_by_server(const Config& config) {
  const Json review =
      Client(config).create({"authentication.k8s.io", "v1", "selfsubjectreviews", false}, Json::object());
  return text_at(review, "status", "userInfo", "username") + " " +
         dump(at(review, "status", "userInfo", "groups"));
}

TEST_F(RealClient, CreatesReadsUpdatesAndPatches) {
  EXPECT_EQ(client.get(resources::config_maps, space, "a"), std::nullopt);
  Json object =
      client.create(resources::config_maps, named(space, "a", {{"data", {{"managedFields", "é\"\n"}}}}));
  EXPECT_FALSE(object["metadata"].contains("managedFields"));
  EXPECT_EQ(text_at(object, "data", "managedFields"), "é\"\n");
  EXPECT_EQ(client.get(resources::config_maps, space, "a"), object);
  EXPECT_EQ(failure_of([&] { client.create(resources::config_maps, named(space, "a")); }).reason(),
            "AlreadyExists");

  object["data"] = {{"x", "1"}};
  EXPECT_EQ(at(client.update(resources::config_maps, object), "data"), object["data"]);
  const ApiError stale = failure_of([&] { client.update(resources::config_maps, object); });
  EXPECT_EQ(stale.code(), 409);
  EXPECT_THAT(stale.message(), HasSubstr("has been modified"));

  const Json patch = R"({"data": {"x": null, "y": "2"}})"_json;
  EXPECT_EQ(at(client.merge_patch(resources::config_maps, space, "a", patch), "data"), R"({"y": "2"})"_json);
}

TEST_F(RealClient, AppliesWithForceAndWritesNothingTwice) {
  write_value("a", "ours");
  client.merge_patch(resources::config_maps, space, "a", {{"data", {{"value", "edited"}}}});
  Json stored = write_value("a", "ours");
  EXPECT_EQ(text_at(stored, "data", "value"), "ours");
  EXPECT_EQ(write_value("a", "ours"), stored);

  stored["data"]["value"] = "tried";
  EXPECT_EQ(text_at(client.apply(resources::config_maps, stored, {.dry_run = true}), "data", "value"),
            "tried");
  EXPECT_EQ(text_at(*client.get(resources::config_maps, space, "a"), "data", "value"), "ours");
}

TEST_F(RealClient, RefusesToApplyAMisspeltField) {
  const Json map = named(space, "a", R"({"apiVersion": "v1", "kind": "ConfigMap", "dta": {"a": "b"}})"_json);
  EXPECT_THAT(failure_of([&] { client.apply(resources::config_maps, map); }).message(),
              HasSubstr(".dta: field not declared"));
}

TEST_F(RealClient, RestoresAServicePortThatSomeoneRenumbered) {
  Json service = named(space, "s", R"({"apiVersion": "v1", "kind": "Service", "spec": {"type": "NodePort",
      "ports": [{"name": "a", "port": 1}, {"name": "b", "port": 2}]}})"_json);
  const Json ports = client.apply(resources::services, service)["spec"]["ports"];
  Json edited = *client.get(resources::services, space, "s");
  edited["spec"]["ports"][1]["port"] = 3;
  const Request edit{.method = "PUT",
                     .target = path_of(resources::services, space, "s") + "?fieldManager=editor",
                     .body = dump(edited)};
  ASSERT_EQ(client.session()->call(edit).status, 200);

  EXPECT_EQ(client.apply(resources::services, service, {.dry_run = true})["spec"]["ports"], ports);
  EXPECT_EQ(client.apply(resources::services, service)["spec"]["ports"], ports) << "node ports are kept too";
  service["spec"]["ports"].erase(1);
  EXPECT_EQ(client.apply(resources::services, service)["spec"]["ports"], Json::array({ports[0]}));
  service["spec"]["ports"][0]["nodePort"] = 5;
  EXPECT_THAT(failure_of([&] { client.apply(resources::services, service); }).message(),
              HasSubstr("valid range"));
}

TEST_F(RealClient, ListsInPagesWithSelectors) {
  std::vector<std::function<void()>> writes;
  writes.reserve(520);
  for (int i = 0; i < 520; ++i)
    writes.emplace_back([this, i] { write_value(fmt::format("m{}", i), "v", i < 3 ? "b" : "a"); });
  run_parallel(writes);
  const auto items = [&](const Query& query) {
    std::vector<Json> found;
    client.list(resources::config_maps, query, [&](const Json& item) { found.push_back(item); });
    return found;
  };
  EXPECT_EQ(items({space}).size(), 520);
  EXPECT_EQ(items({.namespace_name = space, .labels = "group in (b, c)"}).size(), 3);
  EXPECT_EQ(items(by_name(space, "m1,metadata.name!=x&limit=1")).size(), 0);
  Query one = by_name(space, "m1");
  EXPECT_TRUE(items(one).at(0).contains("data"));
  one.metadata_only = true;
  EXPECT_FALSE(items(one).at(0).contains("data"));
}

TEST_F(RealClient, DeletesOnlyTheObjectMeant) {
  const std::string uid = text_at(write_value("a", "v"), "metadata", "uid");
  for (const char* name : {"", ".", "..", "x/../a", "%2e"}) {
    EXPECT_EQ(failure_of([&] { client.remove(resources::config_maps, space, name); }).code(), 400) << name;
  }
  EXPECT_FALSE(client.remove(resources::config_maps, space, "a?x"));
  EXPECT_FALSE(client.remove(resources::config_maps, space, "a", {.uid = "another"}));
  EXPECT_TRUE(client.remove(resources::config_maps, space, "a", {.uid = uid}));
  EXPECT_FALSE(client.remove(resources::config_maps, space, "a"));

  write_value("b", "v");
  client.remove(resources::config_maps, space, "b", {.propagation = "Orphan"});
  EXPECT_EQ(at(*client.get(resources::config_maps, space, "b"), "metadata", "finalizers"),
            Json::array({"orphan"}));
}

TEST_F(RealClient, EvictsWithinTheBudget) {
  const std::string uid = text_at(make_pod("p"), "metadata", "uid");
  client.merge_patch(
      resources::pods, space, "p",
      R"({"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}})"_json,
      {"status"});
  const Json budget = R"({"spec": {"minAvailable": 1, "selector": {"matchLabels": {"app": "a"}}}})"_json;
  client.create(resources::disruption_budgets, named(space, "one", budget));
  const Eviction refusal = client.evict(space, "p", uid);
  EXPECT_EQ(refusal.outcome, Eviction::Outcome::refused);
  EXPECT_THAT(refusal.message, HasSubstr("budget one"));
  client.create(resources::disruption_budgets, named(space, "two", budget));
  EXPECT_THAT(client.evict(space, "p", uid).message, HasSubstr("more than one"));

  for (const char* name : {"one", "two"}) client.remove(resources::disruption_budgets, space, name);
  EXPECT_EQ(client.evict(space, "p", "another").outcome, Eviction::Outcome::gone);
  EXPECT_EQ(client.evict(space, "p", uid).outcome, Eviction::Outcome::evicted);
  EXPECT_EQ(client.evict(space, "p", uid).outcome, Eviction::Outcome::gone);
}

TEST_F(RealClient, LogsInByCertificateAndImpersonates) {
  Config config = server.config();
  config.authorization = "Bearer wrong";
  EXPECT_EQ(failure_of([&] { user_seen_by_server(config); }).code(), 401);
  config.authorization.clear();
  config.certificate = read_file(server.folder() / "admin.crt");
  config.key = read_file(server.folder() / "admin.key");
  EXPECT_THAT(user_seen_by_server(config), testing::StartsWith("certified-admin "));
  config.impersonation = {
      {"Impersonate-User", "ann"}, {"Impersonate-Group", "x"}, {"Impersonate-Group", "y"}};
  EXPECT_EQ(user_seen_by_server(config), R"(ann ["x","y","system:authenticated"])");
}

TEST_F(RealClient, RereadsThePodsTokenAfterARefusal) {
  const auto folder = server.folder() / space;
  std::filesystem::create_directory(folder);
  std::filesystem::copy(server.folder() / "ca.crt", folder);
  write_file_atomically(folder / "token", "expired\n");
  write_file_atomically(folder / "namespace", space);
  const std::string url = server.config().server;
  const ScopedVariable host("KUBERNETES_SERVICE_HOST", "127.0.0.1");
  const ScopedVariable port("KUBERNETES_SERVICE_PORT", url.substr(url.rfind(':') + 1));
  const Client pod(in_cluster_config(folder));
  EXPECT_EQ(pod.default_namespace(), space);
  EXPECT_EQ(failure_of([&] { pod.get(resources::namespaces, "", space); }).code(), 401);
  write_file_atomically(folder / "token", read_file(server.folder() / "token") + "\n");
  EXPECT_TRUE(pod.get(resources::namespaces, "", space));
}

TEST_F(RealClient, RunsThePluginAgainAfterARefusal) {
  const auto folder = server.folder();
  write_file_atomically(folder / "first", R"({"status": {"token": "revoked"}})");
  const Json pair = {{"clientCertificateData", read_file(folder / "admin.crt")},
                     {"clientKeyData", read_file(folder / "admin.key")}};
  write_file_atomically(folder / "second", dump({{"status", pair}}));
  Config config = server.config();
  config.authorization.clear();
  config.exec = {"sh", {"-c", R"(cd "$FOLDER" && cat first && cp second first)"}, {{"FOLDER", folder}}};
  EXPECT_THAT(user_seen_by_server(config), testing::StartsWith("certified-admin "));
}

}  // namespace
}  // namespace herald::kube
