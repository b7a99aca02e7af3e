#pragma once

#include <optional>
#include <string>

#include "listeners/facts.h"
#include "listeners/spec.h"

// The template language of advertised hosts, annotations and labels: {id}, {pod}, {cluster}, {namespace},
// {node} and {zone}. Any other text, braces included, stands for itself.
namespace herald::listeners {

// Nothing if the text needs a value that is not known: the node of an unscheduled pod, the zone of a node
// without one, or anything about a broker when there is none.
std::optional<std::string> expand(std::string text, const Spec& spec, std::optional<int> broker_id,
                                  const Facts& facts);

bool depends_on_node(const std::string& text);

}  // namespace herald::listeners
