#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace herald {

inline constexpr std::size_t max_file_bytes = std::size_t{64} << 20U;

// The bytes of a file, or of standard input for "-". Throws Error, also past `limit` bytes.
std::string read_file(const std::filesystem::path& path, std::size_t limit = max_file_bytes);

// Readers see the old content or the new, never a part, even after a crash. Throws Error.
void write_file_atomically(const std::filesystem::path& path, std::string_view content, unsigned mode = 0644);

}  // namespace herald
