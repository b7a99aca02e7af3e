// Each function is the entry point of one libFuzzer program. Any input may be refused, but only with Error.
#include <cstdlib>

#include "base/error.h"
#include "base/yaml.h"
#include "listeners/kafka_rules.h"
#include "tools/lint/variables.h"

namespace herald {
namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

template <typename Parse>
auto unless_refused(Parse parse) -> decltype(parse()) {
  try {
    return parse();
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

extern "C" int fuzz_yaml(const char* data, std::size_t size) {
  for (const auto& document : unless_refused([=] { return load_yaml({data, size}, "input"); })) {
    require(document.line_of("/a/0/~") >= 0);
    if (document.value.is_structured())
      require(load_yaml(to_yaml(document.value), "output").at(0).value == document.value);
  }
  return 0;
}

extern "C" int fuzz_properties(const char* data, std::size_t size) {
  using namespace listeners;
  const auto properties = unless_refused([=] { return parse_properties({data, size}); });
  require(parse_properties(write_properties(properties)) == properties);
  for (const auto& finding :
       check_listener_rules(properties, size % 2 == 0 ? KafkaVersion{} : KafkaVersion{2, 8})) {
    require(!finding.setting.empty() && !finding.cause.empty() && !finding.remedy.empty());
  }
  return 0;
}

extern "C" int fuzz_variables(const char* data, std::size_t size) {
  using namespace lint;
  const std::string text(data, size);
  const Lookup lookup = [](const std::string& name) {
    return name == "A" ? std::optional<std::string>("$B") : std::nullopt;
  };
  Budget budget;
  unless_refused([&] { return parse_env_file(text, "input", lookup, budget); });
  unless_refused([&] { return expand_kubernetes(text, lookup, budget, {}); });
  require(without_marks(mark_placeholders(text)) == without_marks(text));
  return 0;
}

}  // namespace herald
