#include "tools/render/inputs.h"

#include <fmt/core.h>

#include <numeric>
#include <set>

#include "base/strings.h"
#include "base/yaml.h"
#include "cluster/world.h"
#include "listeners/names.h"
#include "listeners/schema.h"
#include "listeners/validate_rules.h"

namespace herald::render {
namespace {

using cluster::Kind;

struct Manifest {
  std::string_view file;
  std::string kind;
  const Json* value;
  YamlView view;

  std::string place() const { return fmt::format("{}:{}", file, view.line()); }
};

void collect_manifests(const Manifest& manifest, std::vector<Manifest>& all) {
  const Json& items = at(*manifest.value, "items");
  if (!manifest.kind.ends_with("List") || !items.is_array()) {
    all.push_back(manifest);
    return;
  }
  // The items of the API server's own lists, such as a ServiceList, do not say their kind.
  const std::string implied = manifest.kind.substr(0, manifest.kind.rfind("List"));
  const std::vector<YamlView> views = manifest.view["items"].items();
  for (std::size_t i = 0; i < items.size(); ++i) {
    const YamlView kind = views[i]["kind"];
    collect_manifests({manifest.file, kind.exists() ? kind.text() : implied, &items[i], views[i]}, all);
  }
}

const Manifest& choose_cluster(const std::vector<Manifest>& manifests, const Selection& selection) {
  std::vector<const Manifest*> found;
  listeners::Strings seen;
  for (const Manifest& manifest : manifests) {
    if (lower_case(manifest.kind) != "kafkacluster") continue;
    const std::string name = manifest.view["metadata"]["name"].text();
    const std::string own_namespace = manifest.view["metadata"]["namespace"].text();
    seen.push_back(
        fmt::format("{}{}{} at {}", own_namespace, own_namespace.empty() ? "" : "/", name, manifest.place()));
    if ((selection.cluster.empty() || selection.cluster == name) &&
        (selection.namespace_name.empty() || own_namespace.empty() ||
         selection.namespace_name == own_namespace)) {
      found.push_back(&manifest);
    }
  }
  if (found.size() == 1) return *found.front();
  if (seen.empty())
    throw Error({"-f", "no document has `kind: KafkaCluster`", "give the cluster's manifest too"});
  throw Error({"-f", fmt::format("{} KafkaClusters fit, of {}", found.size(), joined(seen, ", ")),
               "choose one: herald render NAME [-n NAMESPACE] -f FILE"});
}

// Without a namespace in the manifest or the options, the cluster is where its objects are.
std::string namespace_of_objects(const std::vector<Manifest>& manifests, const std::string& cluster_name) {
  std::set<std::string> namespaces;
  for (const Manifest& manifest : manifests) {
    const YamlView metadata = manifest.view["metadata"];
    if (metadata["labels"][cluster::label::cluster].text() == cluster_name &&
        metadata["namespace"].is_scalar()) {
      namespaces.insert(metadata["namespace"].text());
    }
  }
  if (namespaces.size() > 1) {
    throw Error({"-f",
                 fmt::format("objects of a cluster named {} are in {}", cluster_name,
                             joined({namespaces.begin(), namespaces.end()}, " and ")),
                 "choose one with -n"});
  }
  return namespaces.empty() ? "default" : *namespaces.begin();
}

void add_to_world(const Manifest& manifest, const std::string& cluster_namespace, cluster::World& world) {
  const std::string name = manifest.view["metadata"]["name"].text();
  std::string own_namespace = manifest.view["metadata"]["namespace"].text();
  if (own_namespace.empty()) own_namespace = cluster_namespace;
  static const std::set<Kind> sources = {Kind::service, Kind::pod, Kind::tls_route, Kind::tcp_route,
                                         Kind::stateful_set};
  const cluster::KindInfo* known = cluster::find_kind(manifest.kind);
  try {
    if (manifest.kind == "Node") {
      world.nodes[name] = std::make_shared<listeners::NodeFacts>(cluster::read_node(*manifest.value));
    } else if (manifest.kind == "Gateway") {
      world.gateways[own_namespace + "/" + name] = cluster::read_gateway(*manifest.value);
    } else if (known != nullptr && sources.contains(known->kind) && own_namespace == cluster_namespace) {
      world.objects[{known->kind, name}] =
          std::make_shared<cluster::Object>(cluster::read_object(known->kind, *manifest.value));
    }
  } catch (const Json::exception& error) {
    const std::string_view cause = error.what();
    throw Error({manifest.place(),
                 fmt::format("in {}/{}, a field's{}", manifest.kind, name, cause.substr(cause.find(']') + 1)),
                 "give it as `kubectl get -o yaml` prints it"});
  }
}

void gather(const std::vector<Manifest>& manifests, const Selection& selection, Inputs& inputs) {
  const listeners::Spec& spec = inputs.spec;
  cluster::World world{.installation = {.cluster_domain = selection.cluster_domain}};
  for (const Manifest& manifest : manifests) add_to_world(manifest, spec.namespace_name, world);

  const auto* set = world.find<cluster::StatefulSet>(Kind::stateful_set, listeners::broker_set_name(spec));
  if (!spec.existing) {
    inputs.brokers = spec.brokers.replicas;
  } else if (set != nullptr) {
    if (set->replicas < 0 || set->replicas > max_brokers) {
      throw Error({"StatefulSet/" + spec.existing->stateful_set,
                   fmt::format("it has {} replicas", set->replicas),
                   fmt::format("Herald handles up to {}", max_brokers)});
    }
    inputs.brokers = std::max(set->replicas, 1);
  }
  std::vector<int> ids(inputs.brokers.value_or(1));
  std::iota(ids.begin(), ids.end(), listeners::first_broker_id(spec));
  inputs.facts = cluster::gather_facts(world, spec, ids);
  if (spec.existing && set != nullptr) inputs.facts.pod_subdomain = set->service_name;
}

// Follows a path such as spec.listeners[0].brokers[id=2].labels[a.b/c] as far as it was written.
int line_of_field(YamlView view, std::string_view path) {
  while (!path.empty() && view.exists()) {
    const bool bracketed = path.front() == '[';
    if (bracketed || path.front() == '.') path.remove_prefix(1);
    const std::string_view step = path.substr(0, path.find_first_of(bracketed ? "]" : ".["));
    path.remove_prefix(std::min(path.size(), step.size() + (bracketed ? 1 : 0)));
    if (!view.is_list()) {
      view = view[step];
    } else if (const auto index = whole_number(step)) {
      view = view.item(*index);
    } else {
      for (const YamlView& item : view.items()) {
        if (step == item["name"].text() || step == "id=" + item["id"].text()) view = item;
      }
    }
  }
  return view.line();
}

}  // namespace

Inputs read_inputs(const std::vector<File>& files, const Selection& selection,
                   const SpecCheck& further_check) {
  std::vector<std::vector<YamlDocument>> documents;
  std::vector<Manifest> manifests;
  for (const File& file : files) {
    for (const YamlDocument& document : documents.emplace_back(load_yaml(file.bytes, file.name))) {
      collect_manifests({file.name, document.root["kind"].text(), &document.value, document.root}, manifests);
    }
  }

  const Manifest& chosen = choose_cluster(manifests, selection);
  Inputs inputs{.problems = listeners::check_manifest(*chosen.value)};
  if (inputs.problems.empty()) {
    inputs.spec = listeners::parse_spec(listeners::with_defaults(*chosen.value));
    if (further_check) inputs.problems = further_check(inputs.spec);
  }
  for (Problem& problem : inputs.problems) {
    problem.where =
        fmt::format("{}:{}: {}", chosen.file, line_of_field(chosen.view, problem.where), problem.where);
  }
  if (!inputs.problems.empty()) return inputs;

  if (text_at(*chosen.value, "metadata", "namespace").empty()) {
    inputs.spec.namespace_name = selection.namespace_name.empty()
                                     ? namespace_of_objects(manifests, inputs.spec.name)
                                     : selection.namespace_name;
  }
  if (const std::string& name = inputs.spec.namespace_name;
      !listeners::is_word(name, "-") || name != lower_case(name) || !listeners::is_dialable(name)) {
    throw Error({"namespace", fmt::format("'{}' is not a namespace's name", name),
                 "use lower-case letters, digits and '-'"});
  }
  if (!listeners::is_dialable(selection.cluster_domain)) {
    throw Error({"--cluster-domain", "not a DNS name", "write one such as cluster.local"});
  }
  gather(manifests, selection, inputs);
  return inputs;
}

}  // namespace herald::render
