#include "kube/spdy.h"

#include <zlib.h>

#include <array>
#include <boost/endian/conversion.hpp>

#include "base/error.h"

namespace herald::kube::spdy {
namespace {

constexpr std::uint32_t control_bit = 0x8000'0000;
constexpr std::uint32_t syn_stream = control_bit | 3 << 16 | 1;  // version and type
constexpr std::uint32_t last_flag = 1 << 24;

std::string word(std::size_t value) {
  std::array<unsigned char, 4> bytes{};
  boost::endian::store_big_u32(bytes.data(), value);
  return {bytes.begin(), bytes.end()};
}

std::string frame(std::uint32_t first_word, std::string_view content, bool last) {
  return (word(first_word) + word((last ? last_flag : 0) | content.size())).append(content);
}

// The headers of all streams are one zlib stream, which is flushed after each.
class HeaderPacker {
 public:
  HeaderPacker() {
    if (deflateInit(&zlib_, Z_NO_COMPRESSION) != Z_OK) throw Error({.cause = "out of memory"});
  }
  HeaderPacker(const HeaderPacker&) = delete;
  ~HeaderPacker() { deflateEnd(&zlib_); }

  std::string pack(const std::string& type, int port) {
    const std::string fields[] = {"streamtype", type, "port", std::to_string(port), "requestid", "0"};
    std::string plain = word(std::size(fields) / 2);
    for (const std::string& text : fields) plain += word(text.size()) + text;
    std::array<Bytef, 256> packed{};
    zlib_.next_in = reinterpret_cast<Bytef*>(plain.data());
    zlib_.avail_in = plain.size();
    zlib_.next_out = packed.data();
    zlib_.avail_out = packed.size();
    deflate(&zlib_, Z_SYNC_FLUSH);
    return {packed.data(), zlib_.next_out};
  }

 private:
  z_stream zlib_{};
};

}  // namespace

std::string opening(int port) {
  HeaderPacker packer;
  std::string frames;
  for (const std::uint32_t stream : {error_stream, data_stream}) {
    const std::string no_parent_or_priority(6, '\0');
    const std::string headers = packer.pack(stream == error_stream ? "error" : "data", port);
    frames += frame(syn_stream, word(stream).append(no_parent_or_priority).append(headers), false);
  }
  return frames;
}

std::string data_frame(std::string_view bytes, bool last) { return frame(data_stream, bytes, last); }

Header read_header(std::string_view bytes) {
  const auto* start = reinterpret_cast<const unsigned char*>(bytes.data());
  const std::uint32_t first = boost::endian::load_big_u32(start);
  const std::uint32_t second = boost::endian::load_big_u32(start + 4);
  return {.stream = (first & control_bit) != 0 ? 0 : first,
          .last = (second & last_flag) != 0,
          .size = second % last_flag};
}

}  // namespace herald::kube::spdy
