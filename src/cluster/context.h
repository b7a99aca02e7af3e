#pragma once

#include "cluster/record.h"
#include "cluster/world.h"
#include "listeners/derive.h"

namespace herald::cluster {

// What the parts of one decision share.
struct Context {
  const World& world;
  listeners::Spec spec;
  Record record;
  listeners::Facts facts;
  listeners::Addresses addresses;

  const Pod* pod(int node_id) const;
  const listeners::Plan* stored_plan(int node_id) const;
  const StringMap& stored_files(int node_id) const;
  // Null if the spec has none of that name.
  const listeners::Listener* listener(const std::string& name) const;
};

}  // namespace herald::cluster
