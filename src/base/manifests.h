#pragma once

#include <string>
#include <vector>

#include "base/error.h"
#include "base/files.h"
#include "base/yaml.h"

namespace herald {

// The Kubernetes objects in a file, or on standard input for "-", with those of a List in its place. Throws
// Error.
inline std::vector<Json> load_manifests(const std::string& path) {
  const std::string name = path == "-" ? "<stdin>" : path;
  std::vector<Json> objects;
  for (const YamlDocument& document : load_yaml(read_file(path), name)) {
    const Json& items = at(document.value, "items");
    for (const Json& object : items.is_array() ? items : Json::array({document.value})) {
      if (!at(object, "kind").is_string()) {
        throw Error({name + ":" + std::to_string(document.root.line()), "this is not a Kubernetes object",
                     "give it an apiVersion and a kind"});
      }
      objects.push_back(object);
    }
  }
  return objects;
}

}  // namespace herald
