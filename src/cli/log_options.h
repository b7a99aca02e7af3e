#pragma once

#include <CLI/CLI.hpp>
#include <memory>

#include "base/log.h"

namespace herald::cli {

// Logging is set up once the options are parsed.
inline void add_log_options(CLI::App& app) {
  auto choice = std::make_shared<std::pair<std::string, std::string>>("text", "info");
  app.add_option("--log-format", choice->first, "text or json")->capture_default_str();
  app.add_option("--log-level", choice->second, "debug, info, warn or error")
      ->envname("HERALD_LOG_LEVEL")
      ->capture_default_str();
  app.callback([choice] { set_up_logging(choice->first, choice->second); });
}

}  // namespace herald::cli
