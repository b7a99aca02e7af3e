herald_library(base fmt::fmt nlohmann_json::nlohmann_json spdlog::spdlog yaml-cpp Threads::Threads OpenSSL::Crypto Boost::headers)
