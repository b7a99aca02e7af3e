#include "base/files.h"

#include <gmock/gmock.h>
#include <unistd.h>

#include "base/error.h"

namespace herald {
namespace {

TEST(Files, WritesReplaceAndReadsAreBounded) {
  namespace fs = std::filesystem;
  const fs::path folder = fs::path(testing::TempDir()) / ("herald-files-" + std::to_string(getpid()));
  fs::create_directories(folder / "taken");
  const auto says = [](const char* text) { return testing::ThrowsMessage<Error>(testing::HasSubstr(text)); };

  write_file_atomically(folder / "a", "a longer first version");
  write_file_atomically(folder / "a", "second", 0600);
  EXPECT_EQ(read_file(folder / "a", 6), "second");
  EXPECT_EQ(fs::status(folder / "a").permissions(), fs::perms::owner_read | fs::perms::owner_write);

  EXPECT_THAT([&] { read_file(folder / "a", 5); }, says("limit of 5 bytes"));
  EXPECT_THAT([&] { read_file(folder / "absent"); }, says("absent: cannot read: No such file"));
  EXPECT_THAT([&] { read_file(folder); }, says("name a file"));
  EXPECT_THAT([&] { write_file_atomically(folder / "taken", "x"); }, says("cannot write"));
  EXPECT_EQ(fs::remove_all(folder), 3U) << "a temporary file was left behind";
}

}  // namespace
}  // namespace herald
