#include "tools/inject/inject.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/strings.h"
#include "cluster/manifests/pod_template.h"
#include "cluster/manifests/workloads.h"
#include "listeners/settings.h"
#include "tools/inject/command.h"

namespace herald::inject {
namespace {

using Objects = std::vector<Json>;
namespace label = cluster::label;

// Of the sidecar's container, and of the volume that it shares with Kafka's.
constexpr const char* injected_name = "herald";

// Of the RoleBinding, and of the ServiceAccount where the pods had none.
std::string access_name(const Json& set) { return name_of(set) + "-herald"; }

const Json& cluster_for(const Objects& objects, const Json& set) {
  static const Json none;
  const auto found = std::ranges::find_if(objects, [&](const Json& object) {
    return object["kind"] == "KafkaCluster" && at(object, "spec", "existing", "statefulSet") == name_of(set);
  });
  return found == objects.end() ? none : *found;
}

Json& choose_set(Objects& objects, const std::string& wanted) {
  std::vector<Json*> sets;
  std::vector<std::string> names;
  for (Json& object : objects) {
    if (object["kind"] != "StatefulSet") continue;
    names.push_back(name_of(object));
    if (wanted.empty() || wanted == names.back()) sets.push_back(&object);
  }
  if (sets.size() == 1) return *sets.front();
  if (names.empty()) throw Error({"", "the file has no StatefulSet", "give the manifest of your brokers"});
  throw Error(
      {"", "the file has these StatefulSets: " + joined(names, ", "), "name the one with the brokers"});
}

Json& choose_container(Json& set, const std::string& wanted) {
  Json& containers = set["spec"]["template"]["spec"]["containers"];
  std::vector<Json*> chosen;
  std::vector<std::string> names;
  for (Json& container : containers) {
    names.push_back(text_at(container, "name"));
    if (wanted.empty() ? containers.size() == 1 || starts_kafka(container) : wanted == names.back())
      chosen.push_back(&container);
  }
  if (chosen.size() == 1) return *chosen.front();
  throw Error({"StatefulSet/" + name_of(set), "it has these containers: " + joined(names, ", "),
               "name Kafka's with --container"});
}

void drop_if_empty(Json& parent, const char* key) {
  if (at(parent, key).empty()) parent.erase(key);
}

void drop_named(Json& parent, const char* list, const Json& name) {
  Json& items = parent[list];
  for (std::size_t i = items.size(); i-- > 0;) {
    if (at(items[i], "name") == name) items.erase(i);
  }
  drop_if_empty(parent, list);
}

void take_out(Json& set, bool keep_command) {
  Json& metadata = set["spec"]["template"]["metadata"];
  const std::string kafka = text_at(metadata, "annotations", cluster::annotation::container);
  if (kafka.empty()) return;
  metadata["annotations"].erase(cluster::annotation::container);
  drop_if_empty(metadata, "annotations");
  for (const char* key : {label::cluster, label::role}) metadata["labels"].erase(key);

  Json& pod = set["spec"]["template"]["spec"];
  if (text_at(pod, "serviceAccountName") == access_name(set)) {
    // The API server copies the name to the older field.
    for (const char* key : {"serviceAccountName", "serviceAccount"}) pod.erase(key);
  }
  drop_named(pod, "initContainers", injected_name);
  for (const Json& volume : cluster::sidecar_volumes()) drop_named(pod, "volumes", volume["name"]);
  Json& container = choose_container(set, kafka);
  drop_named(container, "volumeMounts", injected_name);
  if (!keep_command) unwrap_command(container);
}

void add_named(const Json& set, Json& list, const Json& item) {
  for (const Json& other : list) {
    if (at(other, "name") != item["name"]) continue;
    throw Error({"StatefulSet/" + name_of(set), "it has a container or volume named " + text_at(item, "name"),
                 "rename that, as the sidecar needs the name"});
  }
  list.push_back(item);
}

Json merging_sidecar(const std::string& image) {
  Json sidecar = cluster::sidecar_container(image);
  sidecar["name"] = injected_name;
  sidecar["restartPolicy"] = "Always";
  sidecar["command"].push_back("--merge");
  // Kafka's container waits for this, and so finds the start script.
  sidecar["startupProbe"] = {{"httpGet", {{"path", "/healthz"}, {"port", listeners::sidecar_port}}},
                             {"periodSeconds", 1},
                             {"failureThreshold", 120}};
  return sidecar;
}

void put_in(Json& set, const Options& options) {
  Json& container = choose_container(set, options.container);
  if (!options.keep_command) {
    if (!starts_kafka(container)) {
      throw Error({fmt::format("StatefulSet/{}, container {}", name_of(set), text_at(container, "name")),
                   "its command does not show where Kafka is started",
                   "write the image's command into `args`; or, in your own script, put `bash /herald/start` "
                   "before kafka-server-start.sh and pass --keep-command"});
    }
    wrap_command(container);
  }
  add_named(set, container["volumeMounts"],
            {{"name", injected_name}, {"mountPath", listeners::files_directory}});
  Json& metadata = set["spec"]["template"]["metadata"];
  metadata["annotations"][cluster::annotation::container] = container["name"];
  metadata["labels"].update(cluster::pod_selector({.name = options.cluster}, cluster::Role::broker));

  Json& pod = set["spec"]["template"]["spec"];
  add_named(set, pod["initContainers"], merging_sidecar(options.image));
  for (const Json& volume : cluster::sidecar_volumes()) add_named(set, pod["volumes"], volume);
  // The plans hold private keys, which the namespace's default account must not be able to read.
  const std::string account = pod.value("serviceAccountName", text_at(pod, "serviceAccount"));
  pod["serviceAccountName"] = account.empty() || account == "default" ? access_name(set) : account;
  if (pod.contains("serviceAccount")) pod["serviceAccount"] = pod["serviceAccountName"];
}

// The operator keeps the Role, which names each pod's plan.
Objects access_objects(const Json& set, const std::string& cluster_name) {
  Json metadata = {{"name", access_name(set)}};
  if (set["metadata"].contains("namespace")) metadata["namespace"] = set["metadata"]["namespace"];
  const std::string account = text_at(set, "spec", "template", "spec", "serviceAccountName");
  Objects objects;
  if (account == access_name(set)) {
    objects.push_back({{"apiVersion", "v1"},
                       {"kind", "ServiceAccount"},
                       {"metadata", metadata},
                       {"automountServiceAccountToken", false}});
  }
  const Json role = {{"apiGroup", "rbac.authorization.k8s.io"},
                     {"kind", "Role"},
                     {"name", cluster::service_account_name({.name = cluster_name})}};
  objects.push_back({{"apiVersion", "rbac.authorization.k8s.io/v1"},
                     {"kind", "RoleBinding"},
                     {"metadata", metadata},
                     {"roleRef", role},
                     {"subjects", Json::array({{{"kind", "ServiceAccount"}, {"name", account}}})}});
  return objects;
}

std::string roll_warning(const Json& set) {
  if (text_at(set, "spec", "updateStrategy", "type") == "OnDelete")
    return "the StatefulSet's update strategy is OnDelete, so a pod changes only when you delete it";
  return "applying this starts Kubernetes' own roll of StatefulSet/" + name_of(set) +
         ", which does not check that replicas are in sync";
}

// What was not given is taken from the file: from an earlier injection, or from a KafkaCluster.
Options completed(Options options, const Objects& objects, const Json& set) {
  const Json& pod = at(set, "spec", "template");
  const auto default_to = [](std::string& option, const std::string& value) {
    if (option.empty()) option = value;
  };
  default_to(options.cluster, name_of(cluster_for(objects, set)));
  default_to(options.cluster, text_at(pod, "metadata", "labels", label::cluster));
  default_to(options.cluster, name_of(set));
  default_to(options.container, text_at(pod, "metadata", "annotations", cluster::annotation::container));
  for (const Json& container : at(pod, "spec", "initContainers")) {
    if (at(container, "name") == injected_name) default_to(options.image, text_at(container, "image"));
  }
  if (options.image.empty() && !options.remove) {
    throw Error({"--image", "the sidecar's image is not known",
                 "give the operator's: kubectl get deployment herald -n herald-system -o wide"});
  }
  return options;
}

std::vector<std::string> edit_objects(Objects& objects, const Options& given) {
  Json& set = choose_set(objects, given.stateful_set);
  if (at(set, "spec", "selector", "matchLabels").contains(label::cluster))
    throw Error({"StatefulSet/" + name_of(set), "Herald runs it already", "give a StatefulSet of your own"});
  const Options options = completed(given, objects, set);
  const Json before = set;
  take_out(set, options.keep_command);
  if (!options.remove) put_in(set, options);

  std::vector<std::string> warnings;
  if (set != before) warnings.push_back(roll_warning(set));
  if (options.remove && set != before) {
    warnings.push_back(
        "the pods lose Herald's listeners; once they have, delete the KafkaCluster, and the "
        "RoleBinding and any ServiceAccount named " +
        access_name(set));
  } else if (!options.remove && cluster_for(objects, set).is_null()) {
    warnings.push_back(
        fmt::format("Kafka will not start without the KafkaCluster {}, with spec.existing."
                    "statefulSet: {}; create that first",
                    options.cluster, name_of(set)));
  }

  const Objects access = options.remove ? Objects{} : access_objects(set, options.cluster);
  const Json edited = set;
  std::erase_if(objects, [&](const Json& object) {
    return (object["kind"] == "RoleBinding" || object["kind"] == "ServiceAccount") &&
           name_of(object) == access_name(edited);
  });
  objects.insert(std::ranges::find(objects, edited), access.begin(), access.end());
  return warnings;
}

}  // namespace

std::vector<std::string> edit(std::vector<Json>& objects, const Options& options) try {
  return edit_objects(objects, options);
} catch (const Json::exception& error) {
  throw Error({"", std::string("a field of the manifest has the wrong type: ") + error.what(),
               "check it with kubectl apply --dry-run=server"});
}

}  // namespace herald::inject
