#include "cluster/credentials/keyring.h"

#include "cluster/moment_json.h"
#include "cluster/world.h"

namespace herald::cluster {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Keyring::Note, issuer, names, made, expires)

constexpr const char* notes_file = "issued.json";

Keyring::Keyring(StringMap stored) : files_(std::move(stored)) {
  const auto notes = files_.extract(notes_file);
  if (notes && Json::accept(notes.mapped())) Json::parse(notes.mapped()).get_to(notes_);
}

void Keyring::keep_issued(const std::string& file, const Authority& authority, Leaf leaf, Moment now) {
  // What a lost key signed stays while it fits, and what cannot wait is signed by its successor.
  const bool lost = authority.current.pair.key.empty();
  const auto& signer = lost ? authority.next : authority.current;
  Note& note = notes_[file];
  if (leaf.keep_names) leaf.names.insert(note.names.begin(), note.names.end());
  const std::string issuer_digest = listeners::digest(signer.pair.certificate);
  const bool renews = leaf.lifetime.count() != 0;
  if (files_.contains(file) && (lost || note.issuer == issuer_digest) && note.names == leaf.names &&
      !(renews && is_due(note.made, note.expires, leaf.lifetime, now))) {
    return;
  }
  const auto lifetime = renews ? leaf.lifetime : signer.expires - signer.made;
  files_[file] =
      join_pem(signer.issuer().issue(leaf.subject, {leaf.names.begin(), leaf.names.end()}, lifetime, now));
  note = {issuer_digest, std::move(leaf.names), now, now + lifetime};
}

void Keyring::put(const std::string& file, const std::string& text) {
  files_[file] = text;
  notes_.erase(file);
}

void Keyring::keep_only(const std::set<std::string>& files) {
  const auto unwanted = [&files](const auto& entry) { return !files.contains(entry.first); };
  std::erase_if(files_, unwanted);
  std::erase_if(notes_, unwanted);
}

const std::string& Keyring::get(const std::string& file) const { return lookup(files_, file); }

std::optional<Moment> Keyring::expiry(const std::string& file) const {
  return notes_.contains(file) ? std::optional(notes_.at(file).expires) : std::nullopt;
}

StringMap Keyring::data() const {
  StringMap data = files_;
  data[notes_file] = dump(notes_);
  return data;
}

pki::KeyPair split_pem(const std::string& text) {
  const auto start = std::min(text.find("-----BEGIN CERTIFICATE-----"), text.size());
  return {.certificate = text.substr(start), .key = text.substr(0, start)};
}

}  // namespace herald::cluster
