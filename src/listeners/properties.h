#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace herald::listeners {

// Keys and values are UTF-8.
using Properties = std::map<std::string, std::string>;

struct PropertyEntry {
  std::string key;
  std::string value;
  int line = 0;  // where the entry begins, from 1
  bool operator==(const PropertyEntry&) const = default;
};

// Reads bytes as Java's Properties.load(InputStream) does, so as ISO-8859-1. Entries come in order, repeats
// included. Throws Error at "name:line" for a malformed \u escape.
std::vector<PropertyEntry> parse_property_entries(std::string_view bytes,
                                                  std::string_view name = "properties", int first_line = 1);
// The same as a map: the last of a repeated key wins.
Properties parse_properties(std::string_view bytes, std::string_view name = "properties");

// Pure ASCII, exactly one line per entry.
std::string write_properties(const Properties& properties);

// KAFKA_ADVERTISED_LISTENERS gives advertised.listeners; `__` gives `_` and `___` gives `-`. Nothing without
// the prefix.
std::optional<std::string> setting_of_variable(std::string_view variable, std::string_view prefix = "KAFKA_");
// The reverse, for keys in lower case.
std::string variable_of_setting(std::string_view key, std::string_view prefix = "KAFKA_");

// Text as one quoted value of a JAAS option, quotes included.
std::string jaas_quote(std::string_view text);

}  // namespace herald::listeners
