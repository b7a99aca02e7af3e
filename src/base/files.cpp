#include "base/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "base/error.h"

namespace herald {
namespace {

struct OpenFile {
  explicit OpenFile(int descriptor) : descriptor(descriptor) {}
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile() {
    if (descriptor >= 0) ::close(descriptor);
  }
  int descriptor;
};

Error file_error(const std::string& name, std::string_view action, int code) {
  return Error({name, fmt::format("cannot {}: {}", action, std::generic_category().message(code)),
                code == EISDIR ? "name a file" : "check the path and its permissions"});
}

bool write_whole(int descriptor, std::string_view content) {
  while (!content.empty()) {
    const auto count = ::write(descriptor, content.data(), content.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) content.remove_prefix(static_cast<std::size_t>(count));
  }
  return true;
}

}  // namespace

std::string read_file(const std::filesystem::path& path, std::size_t limit) {
  const bool piped = path == "-";
  const std::string name = piped ? "standard input" : path.string();
  const OpenFile file(piped ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.descriptor < 0) throw file_error(name, "read", errno);
  std::string content;
  std::array<char, 65536> buffer{};
  while (const auto count = ::read(file.descriptor, buffer.data(), buffer.size())) {
    if (count < 0 && errno != EINTR) throw file_error(name, "read", errno);
    if (count > 0) content.append(buffer.data(), static_cast<std::size_t>(count));
    if (content.size() > limit) {
      throw Error({name, fmt::format("larger than the limit of {} bytes", limit), "pass a smaller file"});
    }
  }
  return content;
}

void write_file_atomically(const std::filesystem::path& path, std::string_view content, unsigned mode) {
  // Beside the target, because a rename cannot cross file systems.
  std::string temporary = path.string() + ".XXXXXX";
  const OpenFile file(::mkostemp(temporary.data(), O_CLOEXEC));
  if (file.descriptor < 0) throw file_error(path, "write", errno);
  if (!write_whole(file.descriptor, content) || ::fchmod(file.descriptor, mode) != 0 ||
      ::fsync(file.descriptor) != 0 || std::rename(temporary.c_str(), path.c_str()) != 0) {
    const int code = errno;
    ::unlink(temporary.c_str());
    throw file_error(path, "write", code);
  }
}

}  // namespace herald
