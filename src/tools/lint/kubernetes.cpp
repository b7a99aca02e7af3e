#include <algorithm>

#include "base/strings.h"
#include "tools/lint/site.h"

namespace herald::lint {
namespace {

std::string namespace_of(const YamlView& object) {
  const auto& name = object["metadata"]["namespace"].text();
  return name.empty() ? "default" : name;
}

std::string object_key(const std::string& name, const YamlView& beside) {
  return name + '.' + namespace_of(beside);
}

class KubernetesReader {
 public:
  explicit KubernetesReader(Budget& budget) : budget_(budget) {}

  Site read(const std::vector<Manifest>& manifests) {
    for (const auto& manifest : manifests) {
      const auto key = object_key(manifest.root["metadata"]["name"].text(), manifest.root);
      if (manifest.root["kind"].text() == "ConfigMap") config_maps_[key] = &manifest;
      if (manifest.root["kind"].text() == "Service") services_[key] = &manifest;
    }
    for (const auto& manifest : manifests) read_workload(manifest);
    for (const auto& [key, service] : services_) read_service(key, *service);
    for (const auto& [key, config_map] : config_maps_) read_loose_files(key, *config_map);
    return std::move(site_);
  }

 private:
  const Manifest* config_map(const YamlView& reference, const YamlView& beside) const {
    const auto found = config_maps_.find(object_key(reference["name"].text(), beside));
    return found == config_maps_.end() ? nullptr : found->second;
  }

  void read_workload(const Manifest& manifest) {
    const YamlView& root = manifest.root;
    // In a dump of a cluster, the owner stands for what it made.
    if (root["metadata"]["ownerReferences"].item(0).exists()) return;
    YamlView pod = root["kind"].text() == "Pod" ? root : root["spec"]["template"];
    if (root["kind"].text() == "CronJob") pod = root["spec"]["jobTemplate"]["spec"]["template"];
    const std::string name = root["metadata"]["name"].text();
    for (const auto& spec : pod["spec"]["containers"].items()) {
      Container container{.name = name,
                          .place = {manifest.file, spec.line()},
                          .image = spec["image"].text(),
                          .replicas = whole_number(root["spec"]["replicas"].text()).value_or(1),
                          .network = object_key(root["kind"].text() + '/' + name, root),
                          .scope = namespace_of(root)};
      read_environment(manifest, spec, container);
      for (const char* field : {"command", "args"}) {
        for (const auto& word : spec[field].items()) {
          container.command = {field,
                               std::move(container.command.value) + ' ' + word.text(),
                               {manifest.file, spec[field].line()}};
        }
      }
      read_mounts(root, pod["spec"], spec, container);
      for (const auto& port : spec["ports"].items()) {
        const auto outside = whole_number(port["hostPort"].text());
        const auto inside = whole_number(port["containerPort"].text());
        if (!outside || !inside) continue;
        container.ports.push_back({*outside, *inside, {manifest.file, port.line()}, "hostPort"});
      }
      if (pod["spec"]["hostNetwork"].text() == "true") container.ports_known = false;

      const std::size_t index = site_.containers.size();
      if (pod["spec"]["enableServiceLinks"].text() != "false") add_links(root, index);
      for (const auto& [label, value] : pod["metadata"]["labels"].members()) {
        budget_.spend(label.size() + value.text().size() + 64, container.place);
        labelled_[object_key(label + '=' + value.text(), root)].insert(index);
      }
      specs_.push_back(spec);
      site_.containers.push_back(std::move(container));
    }
  }

  void read_environment(const Manifest& manifest, const YamlView& spec, Container& container) {
    Settings& environment = container.environment;
    for (const auto& source : spec["envFrom"].items()) {
      const Manifest* map = config_map(source["configMapRef"], manifest.root);
      container.complete = container.complete && map != nullptr;
      if (map == nullptr) continue;
      for (const auto& [key, value] : map->root["data"].members()) {
        const auto name = source["prefix"].text() + key;
        budget_.spend(environment[name] = {name, value.text(), {map->file, value.line()}});
      }
    }
    const Lookup earlier = [&](const std::string& name) -> std::optional<std::string> {
      if (environment.contains(name)) return environment[name].value;
      const bool link = contains_any(name, {"_SERVICE_HOST", "_SERVICE_PORT", "_TCP"});
      if (link || !container.complete) return unknown_text("$(" + name + ')');
      return std::nullopt;
    };
    for (const auto& entry : spec["env"].items()) {
      Setting setting{entry["name"].text(), "", {manifest.file, entry["value"].line()}};
      const auto reference = entry["valueFrom"]["configMapKeyRef"];
      const Manifest* map = reference.exists() ? config_map(reference, manifest.root) : nullptr;
      if (const auto value = map == nullptr ? YamlView() : map->root["data"][reference["key"].text()];
          value.exists()) {
        setting = {setting.name, value.text(), {map->file, value.line()}};
      } else if (entry["valueFrom"].is_map()) {
        setting.value = unknown_text("$(" + setting.name + ')');
      } else {
        setting.value = expand_kubernetes(entry["value"].text(), earlier, budget_, setting.place);
      }
      budget_.spend(environment[setting.name] = setting);
    }
  }

  void read_mounts(const YamlView& root, const YamlView& pod, const YamlView& spec, Container& container) {
    std::map<std::string, const Manifest*> maps;
    for (const auto& volume : pod["volumes"].items()) {
      budget_.spend(64, container.place);
      const auto reference = volume["configMap"];
      if (!reference.exists()) continue;
      mounted_.insert(object_key(reference["name"].text(), root));
      maps[volume["name"].text()] = config_map(reference, root);
    }
    for (const auto& mount : spec["volumeMounts"].items()) {
      const std::string& path = mount["mountPath"].text();
      container.mounts.push_back(path);
      const Manifest* map = maps[mount["name"].text()];
      if (map == nullptr || !path.starts_with("/mnt/shared/config") || !container.command.value.empty())
        continue;
      // The one place where an image is sure to read a file as it is.
      const auto file = map->root["data"]["server.properties"];
      budget_.spend(file.text().size() * 8, container.place);
      if (auto node = properties_node(file.text(), {map->file, file.text_line()})) {
        container.file = std::move(node->settings);
        started_on_.insert(map);
      }
    }
  }

  void add_links(const YamlView& root, std::size_t index) {
    for (const std::string name : {"kafka", "kafka-jmx", "jmx"}) {
      const auto found = services_.find(object_key(name, root));
      if (found == services_.end()) continue;
      const YamlView service = found->second->root;
      if (service["spec"]["clusterIP"].text() == "None" || service["spec"]["externalName"].exists()) continue;
      std::string variable = upper_case(name) + "_PORT";
      std::ranges::replace(variable, '-', '_');
      site_.links[index][variable] = {
          variable, name, {found->second->file, service["metadata"]["name"].line()}};
    }
  }

  std::vector<std::size_t> selected(const Manifest& service) {
    std::vector<const std::set<std::size_t>*> sets;
    for (const auto& [label, value] : service.root["spec"]["selector"].members()) {
      sets.push_back(&labelled_[object_key(label + '=' + value.text(), service.root)]);
    }
    std::ranges::sort(sets, {}, [](const auto* set) { return set->size(); });
    if (sets.empty()) return {};
    budget_.spend(sets[0]->size() * sets.size() * 16, {service.file, service.root.line()});
    std::vector<std::size_t> matches;
    for (const std::size_t index : *sets[0]) {
      if (std::ranges::all_of(sets, [index](const auto* set) { return set->contains(index); }))
        matches.push_back(index);
    }
    return matches;
  }

  std::optional<int> target_port(const YamlView& port, std::size_t index) const {
    const std::string& target = port[port["targetPort"].is_scalar() ? "targetPort" : "port"].text();
    for (const auto& named : specs_[index]["ports"].items()) {
      if (named["name"].text() == target) return whole_number(named["containerPort"].text());
    }
    return whole_number(target);
  }

  void read_service(const std::string& key, const Manifest& service) {
    const YamlView spec = service.root["spec"];
    for (const std::size_t index : selected(service)) {
      Route route{.place = {service.file, spec["ports"].line()}};
      if (spec["clusterIP"].text() != "None") route.ports.emplace();
      for (const auto& port : spec["ports"].items()) {
        const Place place{service.file, port.line()};
        budget_.spend(sizeof(PublishedPort) + specs_[index]["ports"].items().size(), place);
        const auto number = whole_number(port["port"].text());
        const auto inside = target_port(port, index);
        if (!number || !route.ports) continue;
        // 0 is a port of another container in the pod.
        (*route.ports)[*number] = inside.value_or(0);
        if (!inside) continue;
        auto& ports = site_.containers[index].ports;
        if (spec["type"].text() == "LoadBalancer") ports.push_back({*number, *inside, place, "port"});
        if (const auto node_port = whole_number(port["nodePort"].text())) {
          ports.push_back({*node_port, *inside, place, "nodePort"});
        } else if (spec["type"].text() == "NodePort") {
          ports.push_back({0, *inside, place, "nodePort"});
        }
      }
      site_.names[key][index] = std::move(route);
    }
  }

  // Files that no container is known to be started on. Scripts often finish these.
  void read_loose_files(const std::string& key, const Manifest& map) {
    if (started_on_.contains(&map)) return;
    for (const auto& [name, file] : map.root["data"].members()) {
      if (!name.ends_with(".properties") && !name.ends_with(".config")) continue;
      if (!contains_any(file.text(), {"listener", "process.roles"})) continue;
      auto node = properties_node(file.text(), {map.file, file.text_line()});
      if (!node) continue;
      node->scripted = true;
      node->complete =
          node->complete && !mounted_.contains(key) && (node->has("node.id") || node->has("broker.id"));
      site_.containers.push_back({.name = name,
                                  .place = node->place,
                                  .network = host_network,
                                  .scope = key,
                                  .node = std::move(node)});
    }
  }

  Budget& budget_;
  Site site_{.kind = Site::Kind::kubernetes};
  std::map<std::string, const Manifest*> config_maps_;
  std::map<std::string, const Manifest*> services_;
  std::set<std::string> mounted_;
  std::set<const Manifest*> started_on_;
  std::map<std::string, std::set<std::size_t>> labelled_;
  std::vector<YamlView> specs_;  // by container
};

}  // namespace

Site read_kubernetes(const std::vector<Manifest>& manifests, Budget& budget) {
  return KubernetesReader(budget).read(manifests);
}

}  // namespace herald::lint
