#pragma once

#include <string>
#include <string_view>

#include "kafka/access.h"

// The client's side of RFC 5802, with no I/O.
namespace herald::kafka {

std::string random_bytes(std::size_t size);

std::string salted_password(Scram mechanism, std::string_view password, std::string_view salt,
                            int iterations);

class ScramExchange {
 public:
  ScramExchange(Scram mechanism, std::string_view username, std::string password, std::string nonce);

  std::string first_message() const { return "n,," + first_bare_; }
  // Throws Malformed.
  std::string final_message(std::string_view server_first);
  // Whether the server has shown that it knows the password too.
  bool accepts(std::string_view server_final) const;

 private:
  Scram mechanism_;
  std::string password_;
  std::string nonce_;
  std::string first_bare_;
  std::string server_signature_;
};

}  // namespace herald::kafka
