#include "listeners/template.h"

#include <boost/algorithm/string/replace.hpp>
#include <utility>

#include "listeners/names.h"

namespace herald::listeners {

std::optional<std::string> expand(std::string text, const Spec& spec, std::optional<int> broker_id,
                                  const Facts& facts) {
  if (text.find('{') == std::string::npos) return text;
  const NodeFacts* node = broker_id ? facts.node_of(*broker_id) : nullptr;
  const std::pair<const char*, std::string> values[] = {
      {"{id}", broker_id ? std::to_string(*broker_id) : ""},
      {"{pod}", broker_id ? pod_name(spec, *broker_id) : ""},
      {"{cluster}", spec.name},
      {"{namespace}", spec.namespace_name},
      {"{node}", node ? node->name : ""},
      {"{zone}", node ? node->zone() : ""},
  };
  for (const auto& [placeholder, value] : values) {
    if (value.empty() && text.find(placeholder) != std::string::npos) return std::nullopt;
    boost::replace_all(text, placeholder, value);
  }
  return text;
}

bool depends_on_node(const std::string& text) {
  return text.find("{node}") != std::string::npos || text.find("{zone}") != std::string::npos;
}

}  // namespace herald::listeners
