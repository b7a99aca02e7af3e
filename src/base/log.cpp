#include "base/log.h"

#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include "base/error.h"
#include "base/json.h"

namespace herald {
namespace {

// Messages quote what others wrote. Escaped, that can neither forge a line nor steer a terminal.
class EscapedMessage : public spdlog::custom_flag_formatter {
 public:
  explicit EscapedMessage(bool json) : json_(json) {}

  void format(const spdlog::details::log_msg& message, const std::tm&, spdlog::memory_buf_t& line) override {
    const std::string_view text(message.payload.data(), message.payload.size());
    if (json_) return line.append(dump(Json(text)));
    for (const char c : text) {
      if (std::iscntrl(static_cast<unsigned char>(c)) == 0) {
        line.push_back(c);
      } else {
        line.append(c == '\n' ? std::string("\\n") : fmt::format("\\x{:02x}", static_cast<int>(c)));
      }
    }
  }

  std::unique_ptr<custom_flag_formatter> clone() const override {
    return std::make_unique<EscapedMessage>(json_);
  }

 private:
  bool json_;
};

}  // namespace

void set_up_logging(std::string_view format, std::string_view level) {
  if (format != "text" && format != "json") {
    throw Error({"log format", fmt::format("'{}' is unknown", format), "use text or json"});
  }
  if (level != "debug" && level != "info" && level != "warn" && level != "error") {
    throw Error({"log level", fmt::format("'{}' is unknown", level), "use debug, info, warn or error"});
  }
  const bool json = format == "json";
  auto formatter = std::make_unique<spdlog::pattern_formatter>(spdlog::pattern_time_type::utc);
  formatter->add_flag<EscapedMessage>('*', json).set_pattern(
      json ? R"({"time":"%Y-%m-%dT%T.%eZ","level":"%l","message":%*})" : "%Y-%m-%dT%T.%eZ %l %*");
  auto logger = std::make_shared<spdlog::logger>("herald", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  logger->set_formatter(std::move(formatter));
  logger->set_level(spdlog::level::from_str(std::string(level)));
  spdlog::set_default_logger(std::move(logger));
}

}  // namespace herald
