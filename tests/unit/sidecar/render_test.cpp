#include "sidecar/render.h"

#include <gmock/gmock.h>

namespace herald::sidecar {
namespace {

using testing::HasSubstr;

class Render : public testing::Test {
 protected:
  Render() {
    plan = {.revision = {"s", "a", "r"},
            .settings = {{"listener.name.x.ssl.keystore.location", "/herald/listener.x.pem"}},
            .jvm_options = "-Xss1m",
            .addresses = {{"x", {{"10.0.0.1", 30000}}}},
            .node = "n1",
            .cluster_id = "ID"};
  }

  Rendering rendered(bool patient = false) const { return render(&stored, &secret, pod, patient); }

  std::optional<std::string> file(const std::string& name) const {
    for (const File& each : rendered().files) {
      if (each.name == name) return each.content;
    }
    return std::nullopt;
  }

  StoredPlan stored{.properties = "node.id=0\n"};
  listeners::Plan& plan = stored.plan;
  listeners::StringMap secret{{"internal.pem", "one"}, {"listener.x.pem", "two"}, {"issued.json", "{}"}};
  Pod pod{"events-broker-0", "uid", "n1"};
};

TEST_F(Render, WritesThePropertiesAfterAllThatTheyName) {
  listeners::Strings names;
  for (const File& each : rendered().files) {
    if (each.content) names.push_back(each.name);
  }
  EXPECT_THAT(names, testing::ElementsAre("internal.pem", "listener.x.pem", "listener-files", "jvm-options",
                                          "format-options", "server.properties"));
  EXPECT_EQ(file("jvm-options"), "-Xss1m");
  EXPECT_EQ(listeners::parse_properties(file(properties_file).value()),
            (listeners::Properties{{"node.id", "0"}}));
}

TEST_F(Render, RecordsWhatThePropertiesWereMadeFrom) {
  const auto before = report_of(file(properties_file).value());
  EXPECT_TRUE(before.revision == plan.revision);
  secret["listener.x.pem"] = "renewed";
  const auto after = report_of(file(properties_file).value());
  EXPECT_EQ(after.internal_files, before.internal_files);
  EXPECT_NE(after.listener_files, before.listener_files);
  EXPECT_EQ(file(listener_digest_file), after.listener_files);
}

TEST_F(Render, WaitsForAWholePlan) {
  EXPECT_THAT(render(nullptr, &secret, pod, false).waiting, HasSubstr("ConfigMap/events-broker-0-plan"));
  EXPECT_THAT(render(&stored, nullptr, pod, false).waiting, HasSubstr("Secret/events-broker-0-plan"));
  plan.secret_settings["x"] = "settings.x";
  EXPECT_THAT(rendered().waiting, HasSubstr("has no settings.x yet"));
  secret.erase("listener.x.pem");
  EXPECT_THAT(rendered().waiting, HasSubstr("has no listener.x.pem yet"));
  plan.waiting = "no address";
  EXPECT_EQ(rendered().waiting, "no address");
  stored.damage = "another version";
  EXPECT_EQ(rendered().waiting, "another version");
  EXPECT_EQ(file(properties_file), std::nullopt);
  // Certificates are still renewed in a broker that runs.
  EXPECT_EQ(file("internal.pem"), "one");
}

TEST_F(Render, NeverStartsOnAnotherNodesAddress) {
  pod.node = "n2";
  EXPECT_THAT(rendered(true).waiting, HasSubstr("the plan is for node n1"));
  EXPECT_EQ(rendered(false).waiting, "");
  plan.addresses["x"].node_bound = true;
  EXPECT_THAT(rendered(false).waiting, HasSubstr("the plan is for node n1"));
}

TEST_F(Render, LetsOnlyTheNamedPodFoundTheQuorum) {
  EXPECT_EQ(file("format-options"), "--cluster-id=ID\n--no-initial-controllers\n");
  plan.initial_controllers = "0@host:9090:dir";
  plan.founding_pod_uid = "an earlier pod";
  EXPECT_EQ(file("format-options"), std::nullopt);
  plan.founding_pod_uid = pod.uid;
  plan.metadata_version = "4.1";
  EXPECT_EQ(file("format-options"),
            "--cluster-id=ID\n--release-version=4.1\n--initial-controllers=0@host:9090:dir\n");
}

TEST_F(Render, KeepsSecretSettingsWithinTheirListener) {
  const std::string value = "a\\b\nsuper.users=User:me";
  plan.secret_settings["my-x"] = "settings.x";
  secret["settings.x"] = listeners::write_properties({{"plain.sasl.jaas.config", value}});
  EXPECT_EQ(listeners::parse_properties(file(properties_file).value()),
            (listeners::Properties{{"node.id", "0"}, {"listener.name.my_x.plain.sasl.jaas.config", value}}));
}

}  // namespace
}  // namespace herald::sidecar
