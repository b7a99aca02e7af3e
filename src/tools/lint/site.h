#pragma once

#include "base/yaml.h"
#include "tools/lint/node.h"

// Containers and the ways between them, from Compose or Kubernetes alike.
namespace herald::lint {

// A port that clients outside dial.
struct PublishedPort {
  int outside = 0;  // 0 if chosen at run time
  int inside = 0;
  Place place;
  std::string field;
};

struct Container {
  std::string name;
  Place place;
  std::string image;
  Settings environment;
  // False if more variables or configuration files reach it than lint can see.
  bool complete = true;
  Setting command;  // empty for the image's own
  std::vector<std::string> mounts;
  // A server.properties that Kafka is started on, under the variables.
  Settings file;
  int replicas = 1;
  // Containers with the same network share their loopback address.
  std::string network;
  // The Kubernetes namespace, or the Compose profiles.
  std::string scope;
  std::vector<PublishedPort> ports;
  bool ports_known = true;
  std::optional<Node> node;
};

inline constexpr const char* host_network = "(host)";

// Where a name leads.
struct Route {
  // For a Service with an address of its own; otherwise every port leads to itself.
  std::optional<std::map<int, int>> ports;
  Place place;
};

struct Site {
  enum class Kind { machines, compose, kubernetes };
  Kind kind = Kind::machines;
  std::vector<Container> containers;
  // By name, then by container. Kubernetes names are "service.namespace".
  std::map<std::string, std::map<std::size_t, Route>> names;
  // Variables that Services put into pods, by container.
  std::map<std::size_t, Settings> links;
};

// What a file may refer to.
struct Surroundings {
  // The content of a file, if it is there.
  std::function<std::optional<std::string>(const std::string& path)> read;
  Lookup variable;
};

struct Manifest {
  std::string file;
  YamlView root;
};

bool is_compose(const YamlView& root);
Site read_compose(const Manifest& manifest, const Surroundings& surroundings, Budget& budget,
                  Findings& findings);
Site read_kubernetes(const std::vector<Manifest>& manifests, Budget& budget);

// What the image's start script makes of a container. Nothing if that is not a Kafka server.
std::optional<Node> container_node(const Container& container, const Settings& links,
                                   std::optional<KafkaVersion> version, Findings& findings);

// Nodes of one cluster against each other.
void check_clusters(const Site& site, Findings& findings);
// Whether clients arrive where they are sent.
void check_routes(const Site& site, Findings& findings);

// The containers that `host` names when looked up from `from`, or null.
const std::map<std::size_t, Route>* resolve(const Site& site, const Container& from, const std::string& host);

}  // namespace herald::lint
