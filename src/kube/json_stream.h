#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/json.h"

namespace herald::kube {

// An object or a watch event, without managedFields. Throws Error on bad JSON, or past 200 levels.
Json parse_object(std::string_view text);

// Cuts arriving JSON into objects, so that only one is in memory at a time.
class JsonSplitter {
 public:
  enum class Shape { events, list };
  using OnObject = std::function<void(const Json&)>;

  JsonSplitter(Shape shape, OnObject on_object) : shape_(shape), on_object_(std::move(on_object)) {}

  // The bytes may end anywhere. Throws Error on bad JSON, or for an object over 16 MiB.
  void feed(std::string_view bytes);
  // At the end of a list: all of it but its items.
  Json envelope() const { return parse_object(envelope_); }

 private:
  const Shape shape_;
  const OnObject on_object_;
  std::string object_;
  std::string envelope_;
  int depth_ = 0;
  bool in_items_ = false;
  bool in_object_ = false;
  bool in_string_ = false;
  bool escaped_ = false;
};

}  // namespace herald::kube
