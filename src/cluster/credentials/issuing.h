#pragma once

#include "cluster/credentials/keyring.h"
#include "cluster/credentials/supplied.h"
#include "cluster/plans.h"

// Which certificates a cluster has.
namespace herald::cluster {

inline std::string authorities_secret_name(const listeners::Spec& spec) { return spec.name + "-authorities"; }
inline std::string ca_secret_name(const listeners::Spec& spec) { return spec.name + "-ca"; }

// Whether some listener takes client certificates that Herald issues.
bool issues_user_certificates(const listeners::Spec& spec);

Authorities keep_authorities(const Context& context, std::vector<Problem>& problems);

// The files of a node's Secret.
Keyring node_files(const Context& context, const Authorities& authorities, const Supplied& supplied,
                   const NodePlans& plans);

}  // namespace herald::cluster
