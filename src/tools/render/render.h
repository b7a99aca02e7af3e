#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "listeners/derive.h"
#include "listeners/properties.h"
#include "listeners/spec.h"

// The settings that follow from a spec, with no cluster to ask.
namespace herald::render {

using listeners::Strings;

// A broker or a controller.
struct Node {
  int id = 0;
  std::string name;  // of its pod or machine
  listeners::Properties settings;
  std::map<std::string, listeners::Address> addresses;  // by listener
  Strings notes;                                        // what the settings need and cannot say
};

struct ClientView {
  std::string listener;
  std::string protocol;
  std::string bootstrap_servers;  // empty while pending
  std::string waiting;
};

struct Connection {
  std::string from;
  std::string to;
  int port = 0;
  std::string purpose;
};

struct Rendering {
  std::string cluster;
  std::vector<ClientView> listeners;
  std::vector<Node> nodes;
  Strings notes;
  std::map<std::string, std::string> tunnels;  // by listener, an ssh command
  std::vector<Connection> firewall;
};

enum class Place { pods, machines };

// A listener whose address is pending is bound, but not advertised. `brokers` is unknown only for a
// StatefulSet of the user's.
Rendering render_cluster(const listeners::Spec& spec, const listeners::Facts& facts,
                         std::optional<int> brokers, Place place = Place::pods);

// Drops every other node. Throws Error if there is no such node.
void keep_only(Rendering& rendering, int node_id);

}  // namespace herald::render
