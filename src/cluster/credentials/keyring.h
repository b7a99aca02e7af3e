#pragma once

#include <set>
#include <string>

#include "cluster/credentials/authority.h"

namespace herald::cluster {

struct Leaf {
  pki::Subject subject;
  std::set<std::string> names;
  std::chrono::seconds lifetime{0};  // 0: as long as its authority, and renewed only with it
  bool keep_names = false;           // those of the present certificate are still in use
};

// The data of a Secret that holds issued certificates. What each was issued for is noted beside it, because
// parsing certificates on every pass would cost more than all else together.
class Keyring {
 public:
  explicit Keyring(StringMap stored);

  // Leaves a key and its certificate in `file`. Those that are there stay if they still fit.
  void keep_issued(const std::string& file, const Authority& authority, Leaf leaf, Moment now);
  void put(const std::string& file, const std::string& text);
  void keep_only(const std::set<std::string>& files);

  const std::string& get(const std::string& file) const;
  // Nothing if it was not issued here.
  std::optional<Moment> expiry(const std::string& file) const;
  StringMap data() const;

  struct Note {
    std::string issuer;
    std::set<std::string> names;
    Moment made;
    Moment expires;
  };

 private:
  StringMap files_;
  std::map<std::string, Note> notes_;
};

// A key and its chain are one file to Kafka.
inline std::string join_pem(const pki::KeyPair& pair) { return pair.key + pair.certificate; }
pki::KeyPair split_pem(const std::string& text);

}  // namespace herald::cluster
