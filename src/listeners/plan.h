#pragma once

#include <map>
#include <string>

#include "listeners/host.h"
#include "listeners/properties.h"
#include "listeners/spec.h"

// What the operator tells one node's sidecar, and what the sidecar answers.
namespace herald::listeners {

struct Advertised {
  Endpoint endpoint;   // without a host while pending
  std::string recipe;  // a digest of the fields of the spec that shape the address
  bool node_bound = false;
  bool operator==(const Advertised&) const = default;
};

// Kafka loads these once, so a difference in any part means a restart.
struct Revision {
  std::string settings;
  std::string addresses;
  std::string request;
  bool operator==(const Revision&) const = default;
};

// Fields may be added, as older sidecars pass over them. Any other change needs a new version.
struct Plan {
  static constexpr int format_version = 1;

  int node_id = 0;
  std::string host;     // the pod's DNS name
  std::string waiting;  // why the node must not start yet
  Revision revision;    // of the fields below; see seal()

  Properties settings;
  StringMap secret_settings;  // by listener, the key in the node's Secret that holds more of them
  std::string jvm_options;
  std::string restart_request;

  std::map<std::string, Advertised> addresses;  // by listener
  std::string rack;
  std::string node;  // where the pod was when addresses and rack were derived

  Properties start_settings;  // needed to start, and never a reason to restart
  std::string cluster_id;
  std::string metadata_version;
  // While the quorum first forms: its voters, and the one pod that may format with them.
  std::string initial_controllers;
  std::string founding_pod_uid;

  bool operator==(const Plan&) const = default;
  bool node_bound() const;
};

// Sets the revision.
void seal(Plan& plan);

Properties server_properties(const Plan& plan);

// A plan's ConfigMap and Secret have this name.
inline std::string plan_name(const std::string& pod) { return pod + "-plan"; }
inline constexpr const char* plan_key = "plan.json";
inline constexpr const char* properties_key = "server.properties";
// In the Secret of a pod of the user's: the client settings with which its sidecar may ask Kafka.
inline constexpr const char* admin_key = "admin.properties";

std::string write_plan(const Plan& plan);
// Throws on another version, or on damage.
Plan read_plan(const std::string& text);

// What Kafka started with in this pod, and has loaded since.
struct Report {
  Revision revision;
  std::string internal_files;  // see the digests below
  std::string listener_files;
  std::string problem;  // why newer listener files are not loaded
  // Only in a pod of the user's, where the plan is merged into other settings.
  StringMap advertised;  // by Kafka's name for the listener
  std::string misfit;    // why some of the plan was left out
  bool operator==(const Report&) const = default;
};

inline constexpr const char* report_annotation = "kafka.herald.dev/running";
std::string write_report(const Report& report);
Report read_report(const std::string& text);

// Of a node's Secret. Kafka's Raft client never reloads the internal files; the listeners' do reload. The
// internal digest is of the trusted bundle alone: that changes with each step of a rotation, while a
// certificate that was merely lost and issued again is no reason to restart.
std::string internal_files_digest(const StringMap& secret);
std::string listener_files_digest(const StringMap& secret);

// A short digest, to tell whether something changed.
std::string digest(const std::string& text);

}  // namespace herald::listeners
