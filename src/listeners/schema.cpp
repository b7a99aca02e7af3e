#include "listeners/schema.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "base/json.h"
#include "base/strings.h"
#include "base/yaml.h"

namespace herald::listeners {
namespace {

constexpr std::string_view crd_text =
#include "crd.inc"
    ;

// The CRD's schema, with what the API server itself knows about every object.
const Json& root_schema() {
  static const Json schema = [] {
    const Json crd = load_yaml(crd_text, "crds/kafkacluster.yaml").front().value.at("spec");
    const Json& version = crd.at("versions").front();
    Json root = at(version, "schema", "openAPIV3Schema");
    root["required"] = {"apiVersion", "kind", "metadata"};
    Json& fields = root["properties"];
    fields["apiVersion"]["enum"] = {text_at(crd, "group") + "/" + text_at(version, "name")};
    fields["kind"]["enum"] = {text_at(crd, "names", "kind")};

    fields["metadata"]["required"] = {"name"};
    Json& metadata = fields["metadata"]["properties"];
    metadata["namespace"] = {{"type", "string"}};
    for (const char* key : {"labels", "annotations"}) {
      metadata[key] = {{"type", "object"}, {"additionalProperties", {{"type", "string"}}}};
    }
    for (const char* key : {"generateName", "selfLink", "uid", "resourceVersion", "generation",
                            "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds",
                            "ownerReferences", "finalizers", "managedFields"}) {
      metadata[key] = Json::object();
    }
    return root;
  }();
  return schema;
}

// Null for a key that the schema does not describe.
const Json& member_schema(const Json& schema, const std::string& key) {
  const Json& named = at(schema, "properties", key);
  return named.is_null() ? at(schema, "additionalProperties") : named;
}

void fill_defaults(Json& value, const Json& schema) {
  if (value.is_array() && schema.contains("items")) {
    for (Json& item : value) fill_defaults(item, schema["items"]);
  }
  if (!value.is_object()) return;
  std::erase_if(value.get_ref<Json::object_t&>(), [&](const auto& member) {
    return member.second.is_null() && !member_schema(schema, member.first).is_null();
  });
  for (const auto& field : at(schema, "properties").items()) {
    if (field.value().contains("default")) value.emplace(field.key(), field.value()["default"]);
  }
  for (const auto& member : value.items()) fill_defaults(member.value(), member_schema(schema, member.key()));
}

std::size_t spelling_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({row[i] + 1, row[i - 1] + 1, replaced}));
    }
  }
  return row.back();
}

std::string suggest_among(const std::string& written, const Strings& known) {
  const std::string lower = lower_case(written.substr(0, 64));
  const auto distance = [&](const std::string& word) { return spelling_distance(lower, lower_case(word)); };
  const std::string& nearest = *std::ranges::min_element(known, {}, distance);
  if (distance(nearest) <= 1 + nearest.size() / 4) return fmt::format("did you mean {}?", nearest);
  return fmt::format("use one of {}", fmt::join(known, ", "));
}

std::string schema_type_of(const Json& value) {
  if (!value.is_number()) return value.type_name();
  // JSON has one kind of number, so 3.0 is an integer.
  const double number = value.get<double>();
  const bool whole = std::trunc(number) == number && std::abs(number) < 0x1p63;
  return whole ? "integer" : "number";
}

std::string in_plain_words(const std::string& type) {
  static const StringMap words = {{"object", "a map"},          {"array", "a list"},
                                  {"string", "text"},           {"integer", "a whole number"},
                                  {"boolean", "true or false"}, {"number", "a number"}};
  return words.contains(type) ? words.at(type) : "nothing";
}

// Applies the OpenAPI keywords that the CRD uses.
class StructureCheck {
 public:
  std::vector<Problem> problems;

  void check(const Json& value, const Json& schema, const std::string& where) {
    if (!check_type(value, schema, where)) return;
    if (value.is_object()) check_members(value, schema, where);
    if (value.is_array()) check_items(value, schema, where);
    if (value.is_string()) check_text(value.get<std::string>(), schema, where);
    if (value.is_number()) check_number(value, schema, where);
  }

 private:
  bool check_type(const Json& value, const Json& schema, const std::string& where) {
    const std::string found = schema_type_of(value);
    const bool int_or_string = schema.contains("x-kubernetes-int-or-string");
    const std::string wanted = int_or_string ? "string" : text_at(schema, "type");
    if (wanted.empty() || wanted == found || (int_or_string && found == "integer")) return true;
    const bool needs_quotes = wanted == "string" && (value.is_number() || value.is_boolean());
    const bool needs_no_quotes = value.is_string() && schema_type_of(yaml_scalar(value)) == wanted;
    problems.push_back({where, fmt::format("this is {}", in_plain_words(found)),
                        needs_quotes      ? "put it in quotes"
                        : needs_no_quotes ? "remove the quotes"
                                          : "write " + in_plain_words(wanted)});
    return false;
  }

  bool check_size(std::size_t size, const Json& least, const Json& most, const char* unit,
                  const std::string& where) {
    if (!least.is_null() && size < least.get<std::size_t>()) {
      problems.push_back({where, "this is empty", "fill it in, or leave the field out"});
      return false;
    }
    if (!most.is_null() && size > most.get<std::size_t>()) {
      problems.push_back({where, fmt::format("{} {} are too many", size, unit), "use at most " + dump(most)});
      return false;
    }
    return true;
  }

  void check_members(const Json& value, const Json& schema, const std::string& where) {
    if (!check_size(value.size(), at(schema, "minProperties"), at(schema, "maxProperties"), "keys", where))
      return;
    const Json& fields = at(schema, "properties");
    const auto path = [&](const std::string& key) {
      if (fields.is_null()) return fmt::format("{}[{}]", where, key);
      return where.empty() ? key : fmt::format("{}.{}", where, key);
    };
    for (const Json& key : at(schema, "required")) {
      if (!value.contains(key)) problems.push_back({path(key), "this is missing", "set it"});
    }
    for (const auto& member : value.items()) {
      if (const Json& inner = member_schema(schema, member.key()); !inner.is_null()) {
        check(member.value(), inner, path(member.key()));
      } else if (!fields.is_null()) {
        Strings known;
        for (const auto& field : fields.items()) known.push_back(field.key());
        problems.push_back({path(member.key()), "unknown field", suggest_among(member.key(), known)});
      }
    }
  }

  void check_items(const Json& value, const Json& schema, const std::string& where) {
    if (!schema.contains("items")) return;
    if (!check_size(value.size(), at(schema, "minItems"), at(schema, "maxItems"), "items", where)) return;
    const Json& keys = at(schema, "x-kubernetes-list-map-keys");
    std::set<Json> seen;
    for (std::size_t i = 0; i < value.size(); ++i) {
      const std::string item_path = fmt::format("{}[{}]", where, i);
      check(value[i], schema["items"], item_path);
      if (!schema.contains("x-kubernetes-list-type")) continue;
      const Json& identity = keys.is_null() ? value[i] : at(value[i], keys.front().get<std::string>());
      if (!identity.is_null() && !seen.insert(identity).second) {
        problems.push_back({item_path, dump(identity) + " is listed twice", "keep one of the two"});
      }
    }
  }

  void check_text(const std::string& text, const Json& schema, const std::string& where) {
    const auto allowed = value_at<Strings>(schema, "enum");
    if (!allowed.empty() && std::ranges::count(allowed, text) == 0) {
      problems.push_back(
          {where, dump(text.substr(0, 64)) + " is not supported", suggest_among(text, allowed)});
      return;
    }
    const auto starts_character = [](unsigned char byte) { return (byte & 0xC0U) != 0x80; };
    check_size(std::ranges::count_if(text, starts_character), at(schema, "minLength"),
               at(schema, "maxLength"), "characters", where);
  }

  void check_number(const Json& value, const Json& schema, const std::string& where) {
    if (const Json& least = at(schema, "minimum"); !least.is_null() && value < least) {
      problems.push_back({where, dump(value) + " is too low", "use at least " + dump(least)});
    }
    if (const Json& most = at(schema, "maximum"); !most.is_null() && value > most) {
      problems.push_back({where, dump(value) + " is too high", "use at most " + dump(most)});
    }
  }
};

}  // namespace

Json with_defaults(Json manifest) {
  fill_defaults(manifest, root_schema());
  return manifest;
}

std::vector<Problem> check_manifest(const Json& manifest) {
  const Json stored = with_defaults(manifest);
  StructureCheck structure;
  structure.check(stored, root_schema(), "");
  if (!structure.problems.empty()) return structure.problems;
  try {
    return validate(parse_spec(stored));
  } catch (const Error& error) {
    return {error.problem()};
  }
}

}  // namespace herald::listeners
