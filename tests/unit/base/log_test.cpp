#include "base/log.h"

#include <gmock/gmock.h>
#include <spdlog/spdlog.h>

#include "base/error.h"
#include "base/json.h"

namespace herald {
namespace {

std::string logged_as(const char* format) {
  set_up_logging(format, "warn");
  testing::internal::CaptureStderr();
  spdlog::info("too quiet");
  spdlog::error("{}", "a \"b\"\n\x1b[2J");
  return testing::internal::GetCapturedStderr();
}

TEST(Log, WritesOneLinePerMessageAtOrAboveTheLevel) {
  const Json line = Json::parse(logged_as("json"));
  EXPECT_EQ(line["level"], "error");
  EXPECT_EQ(line["message"], "a \"b\"\n\x1b[2J");
  EXPECT_EQ(logged_as("text").substr(23), "Z error a \"b\"\\n\\x1b[2J\n");
  EXPECT_THROW(set_up_logging("xml", "info"), Error);
  EXPECT_THROW(set_up_logging("text", "loud"), Error);
}

}  // namespace
}  // namespace herald
