#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "kafka/connection.h"

// Users and ACLs. A call throws for the first item that Kafka rejects.
namespace herald::kafka {

enum class Scram : std::int8_t { sha_256 = 1, sha_512 = 2 };

// Adds the credential or replaces it. The password itself is not sent.
void upsert_scram_user(Connection& connection, const std::string& user, Scram mechanism,
                       const std::string& password);
// A credential that does not exist is no failure.
void delete_scram_user(Connection& connection, const std::string& user, Scram mechanism);

struct Acl {
  enum class Type : std::int8_t { topic = 2, group, cluster, transactional_id, delegation_token, user };
  enum class Pattern : std::int8_t { literal = 3, prefixed };
  enum class Operation : std::int8_t {
    all = 2,
    read,
    write,
    create,
    remove,
    alter,
    describe,
    cluster_action,
    describe_configs,
    alter_configs,
    idempotent_write,
  };
  enum class Permission : std::int8_t { deny = 2, allow };

  Type type = Type::cluster;
  std::string name = "kafka-cluster";
  Pattern pattern = Pattern::literal;
  std::string principal;  // such as "User:app" or "User:*"
  std::string host = "*";
  Operation operation = Operation::all;
  Permission permission = Permission::allow;
  auto operator<=>(const Acl&) const = default;
};

// All of them.
std::vector<Acl> describe_acls(Connection& connection);
void create_acls(Connection& connection, const std::vector<Acl>& acls);
// Deletes exactly these, where they exist.
void delete_acls(Connection& connection, const std::vector<Acl>& acls);

}  // namespace herald::kafka
