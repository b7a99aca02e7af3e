#include "kube/resource.h"

#include <fmt/core.h>

#include "kube/api_error.h"
#include "kube/url.h"

namespace herald::kube {
namespace {

std::string path_segment(const std::string& name) {
  // The server decodes before it routes, so encoding does not disarm these.
  if (name == "." || name == ".." || name.find_first_of("/%") != std::string::npos) {
    throw ApiError(400, "BadRequest", {.cause = fmt::format("'{}' is not a valid Kubernetes name", name)});
  }
  return name.empty() ? "" : "/" + percent_encode(name);
}

}  // namespace

Query by_name(const std::string& namespace_name, const std::string& name) {
  Query query{.namespace_name = namespace_name, .fields = "metadata.name="};
  for (const char c : name) {
    if (c == '\\' || c == ',' || c == '=') query.fields += '\\';
    query.fields += c;
  }
  return query;
}

std::string path_of(const Resource& resource, const std::string& namespace_name, const std::string& name,
                    const std::string& subresource) {
  std::string path = (resource.group.empty() ? "/api/" : "/apis/" + resource.group + "/") + resource.version;
  if (resource.namespaced && !namespace_name.empty()) path += "/namespaces" + path_segment(namespace_name);
  return path + path_segment(resource.plural) + path_segment(name) + path_segment(subresource);
}

}  // namespace herald::kube
