#include "base/hash.h"

#include <gtest/gtest.h>

#include "base/error.h"

namespace herald {
namespace {

TEST(Hash, MatchesThePublishedVectors) {
  EXPECT_EQ(sha256_hex("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  const std::pair<const char*, const char*> cases[] = {
      {"", ""}, {"f", "Zg=="}, {"fo", "Zm8="}, {"foobar", "Zm9vYmFy"}};
  for (const auto& [bytes, text] : cases) {
    EXPECT_EQ(base64_encode(bytes), text);
    EXPECT_EQ(base64_decode(text), bytes);
  }
  EXPECT_EQ(base64url_encode("\xfb\xff"), "-_8");
}

TEST(Hash, DecodesWrappedTextAndRefusesTheRest) {
  const std::string bytes = random_bytes(100) + '\0';
  EXPECT_EQ(base64_decode(" " + base64_encode(bytes).insert(64, "\r\n") + "\n"), bytes);
  EXPECT_NE(random_bytes(16), random_bytes(16));
  for (const char* bad : {"Zg", "Zg=a", "Z===", "====", "Zg==Zg==", "Zm9v!!!!", "Zm9v----"}) {
    EXPECT_THROW(base64_decode(bad), Error) << bad;
  }
}

}  // namespace
}  // namespace herald
