#include "kafka/client_config.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/files.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "kafka/failure.h"
#include "kafka/key_store.h"
#include "listeners/properties.h"
#include "pki/certificate.h"

namespace herald::kafka {
namespace {

using Keys = std::initializer_list<const char*>;

constexpr std::size_t largest_client_file = std::size_t{4} << 20;

// The options of a JAAS entry: `module required name="value" ...;`.
std::map<std::string, std::string> jaas_options(std::string_view text) {
  std::map<std::string, std::string> options;
  for (auto equals = text.find('='); equals != std::string_view::npos; equals = text.find('=')) {
    const std::string before(trimmed(text.substr(0, equals)));
    std::string& value = options[before.substr(before.find_last_of(" \t\n") + 1)];
    std::size_t at = std::min(text.size(), text.find_first_not_of(" \t", equals + 1));
    const bool quoted = at < text.size() && (text[at] == '"' || text[at] == '\'');
    const std::string_view ends = quoted ? text.substr(at++, 1) : " \t\n;";
    for (; at < text.size() && ends.find(text[at]) == std::string_view::npos; ++at) {
      const bool escaped = quoted && text[at] == '\\' && at + 1 < text.size();
      if (escaped) ++at;
      const auto control = escaped ? std::string_view("abfnrtv").find(text[at]) : std::string_view::npos;
      value += control == std::string_view::npos ? text[at] : "\a\b\f\n\r\t\v"[control];
    }
    text.remove_prefix(std::min(text.size(), at + 1));
  }
  return options;
}

class ClientProperties {
 public:
  ClientProperties(std::string_view bytes, std::string name, bool may_read_files)
      : name_(std::move(name)), may_read_files_(may_read_files) {
    const std::string text = decode_text(bytes);
    if (text.find('\0') != std::string::npos)
      throw Error({name_, "this is not text", "give a properties file"});
    for (auto& entry : listeners::parse_property_entries(take_literal_lines(text), name_)) {
      entry.value = std::string(trimmed(entry.value));
      entries_[entry.key] = entry;
    }
  }

  ClientConfig read() const {
    ClientConfig config{parse_addresses(get({"bootstrap.servers", "metadata.broker.list"}))};
    const std::string protocol = upper_case(get({"security.protocol"}));
    if (protocol == "SSL" || protocol == "SASL_SSL") config.settings.tls = tls();
    if (protocol == "SASL_PLAINTEXT" || protocol == "SASL_SSL") config.settings.sasl = sasl();
    if (!protocol.empty() && protocol != security_protocol(config.settings)) {
      throw error("security.protocol", printable(protocol) + " is not a protocol",
                  "use PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL");
    }
    return config;
  }

 private:
  // librdkafka has no escapes and keeps bytes as they are, which matters in a login. Returns the other lines.
  std::string take_literal_lines(std::string_view text) {
    const bool own_key = text.find("ssl.key.location") != std::string_view::npos;
    std::string others;
    int number = 0;
    for (const std::string& line : split_at(text, '\n')) {
      if (number++ > 0) others += '\n';
      const auto equals = line.find('=');
      const std::string key(trimmed(line.substr(0, equals)));
      const bool literal =
          key == "sasl.username" || key == "sasl.password" || (own_key && key == "ssl.key.password");
      if (literal && equals != std::string::npos) {
        entries_[key] = {key, std::string(trimmed(line.substr(equals + 1))), number};
      } else {
        others += line;
      }
    }
    return others;
  }

  Error error(const std::string& key, const std::string& cause, std::string remedy) const {
    const auto entry = entries_.find(key);
    const std::string line = entry == entries_.end() ? "" : fmt::format(":{}", entry->second.line);
    return Error({fmt::format("{}{}: {}", name_, line, key), cause, std::move(remedy)});
  }

  // The value of the first of these keys that has one.
  std::string get(Keys keys) const {
    for (const char* key : keys) {
      const auto entry = entries_.find(key);
      if (entry == entries_.end() || entry->second.value.empty()) continue;
      if (entries_.contains("config.providers") && entry->second.value.find("${") != std::string::npos) {
        throw error(key, "Herald does not run config providers", "write the value itself");
      }
      return entry->second.value;
    }
    return {};
  }

  std::string read_named_file(const char* key, const std::string& path) const {
    if (!may_read_files_) throw error(key, "a file cannot be named here", "give its content inline");
    try {
      return read_file(path, largest_client_file);
    } catch (const Error& unreadable) {
      throw error(key, printable(path) + ": " + unreadable.problem().cause,
                  "correct the path; a relative one starts at the working directory");
    }
  }

  // Gathers what the inline settings and the named files hold.
  KeyStore stores(Keys inline_keys, Keys file_keys, const std::string& password) const {
    KeyStore all;
    const auto add = [&](const std::string& bytes, const std::string& where) {
      const bool is_pem = bytes.find("-----BEGIN ") != std::string::npos;
      const KeyStore store = read_key_store(bytes, is_pem ? get({"ssl.key.password"}) : password, where);
      if (store.certificates.empty() && store.key.empty())
        throw Error({where, "it holds no certificate or key"});
      all.certificates += store.certificates;
      if (!store.key.empty()) all.key = store.key;
    };
    for (const char* key : inline_keys) {
      if (const std::string pem = get({key}); !pem.empty()) add(pem, name_ + ": " + key);
    }
    for (const char* key : file_keys) {
      const std::string path = get({key});
      // "probe" is librdkafka's word for the system's authorities.
      if (path.empty() || path == "probe") continue;
      if (may_read_files_ && std::filesystem::is_directory(path)) {
        for (const auto& file : std::filesystem::directory_iterator(path)) {
          const std::string bytes = file.is_regular_file() ? read_named_file(key, file.path()) : "";
          if (bytes.find("-----BEGIN CERTIFICATE") != std::string::npos) add(bytes, file.path());
        }
      } else {
        add(read_named_file(key, path), printable(path));
      }
    }
    return all;
  }

  Tls tls() const {
    Tls tls;
    tls.authorities = stores({"ssl.truststore.certificates", "ssl.ca.pem"},
                             {"ssl.truststore.location", "ssl.ca.location"}, get({"ssl.truststore.password"}))
                          .certificates;
    const KeyStore own =
        stores({"ssl.keystore.certificate.chain", "ssl.keystore.key", "ssl.certificate.pem", "ssl.key.pem"},
               {"ssl.keystore.location", "ssl.certificate.location", "ssl.key.location"},
               get({"ssl.keystore.password"}));
    if (!own.certificates.empty() || !own.key.empty()) {
      const auto pair =
          pki::normalise(own.certificates, own.key, name_ + ": the client's certificate and key");
      tls.certificate = pair.certificate;
      tls.key = pair.key;
    }
    constexpr const char* identification = "ssl.endpoint.identification.algorithm";
    const std::string algorithm = upper_case(get({identification}));
    tls.verify_name = !entries_.contains(identification) || (!algorithm.empty() && algorithm != "NONE");
    tls.verify_chain = upper_case(get({"enable.ssl.certificate.verification"})) != "FALSE";
    return tls;
  }

  std::string token() const {
    constexpr const char* key = "sasl.oauthbearer.token.endpoint.url";
    const std::string url = get({key});
    if (url.starts_with("file:")) {
      return std::string(trimmed(read_named_file(key, url.substr(url.starts_with("file://") ? 7 : 5))));
    }
    std::string token = get({"sasl.oauthbearer.token"});
    if (!token.empty()) return token;
    throw error(key, "Herald needs a bearer token, and does not fetch one",
                "give the file that holds it as file:/path, or the token itself in sasl.oauthbearer.token");
  }

  Sasl sasl() const {
    Sasl sasl{upper_case(get({"sasl.mechanism", "sasl.mechanisms"}))};
    if (sasl.mechanism == "OAUTHBEARER") return {sasl.mechanism, "", token()};
    if (sasl.mechanism != "PLAIN" && sasl.mechanism != "SCRAM-SHA-256" && sasl.mechanism != "SCRAM-SHA-512") {
      throw error("sasl.mechanism",
                  "Herald does not speak " +
                      (sasl.mechanism.empty() ? "the default, GSSAPI" : printable(sasl.mechanism)),
                  "use PLAIN, SCRAM-SHA-256, SCRAM-SHA-512 or OAUTHBEARER");
    }
    auto options = jaas_options(get({"sasl.jaas.config"}));
    sasl.username = options.empty() ? get({"sasl.username"}) : options["username"];
    sasl.password = options.empty() ? get({"sasl.password"}) : options["password"];
    if (sasl.username.empty() || sasl.password.empty()) {
      throw error("sasl.jaas.config", "the user name or the password is missing",
                  "give username=\"...\" password=\"...\" there, or sasl.username and sasl.password");
    }
    return sasl;
  }

  std::string name_;
  bool may_read_files_;
  std::map<std::string, listeners::PropertyEntry> entries_;
};

}  // namespace

ClientConfig parse_client_config(std::string_view text, const std::string& name) {
  return ClientProperties(text, name, false).read();
}

ClientConfig load_client_config(const std::filesystem::path& path) {
  return ClientProperties(read_file(path, largest_client_file), path.string(), true).read();
}

}  // namespace herald::kafka
