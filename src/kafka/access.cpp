#include "kafka/access.h"

#include "kafka/api.h"
#include "kafka/scram.h"

namespace herald::kafka {
namespace {

constexpr Api describe_acls_api{"DescribeAcls", 29, {3, 3}};
constexpr Api create_acls_api{"CreateAcls", 30, {3, 3}};
constexpr Api delete_acls_api{"DeleteAcls", 31, {3, 3}};
constexpr Api alter_scram_api{"AlterUserScramCredentials", 51, {0, 0}};

void alter_scram(Connection& connection, Writer& request, ErrorCode harmless) {
  ask(connection, alter_scram_api, request, [&](Reader& reply) {
    reply.skip(throttle_time_size);
    reply.each([&] {
      const std::string user = reply.string();
      const Outcome outcome = reply.outcome();
      if (outcome.code != harmless) require(outcome, connection, alter_scram_api, "user " + user);
    });
  });
}

// An ACL to create and a filter that matches just that ACL are written alike.
Writer acl_request(const std::vector<Acl>& acls) {
  Writer request;
  request.each(acls, [&](const Acl& acl) {
    request.int8(acl.type).string(acl.name).int8(acl.pattern);
    request.string(acl.principal).string(acl.host).int8(acl.operation).int8(acl.permission);
  });
  return request;
}

Acl read_acl_resource(Reader& reply) {
  return {static_cast<Acl::Type>(reply.int8()), reply.string(), static_cast<Acl::Pattern>(reply.int8())};
}

Acl read_acl_entry(Reader& reply, Acl acl) {
  acl.principal = reply.string();
  acl.host = reply.string();
  acl.operation = static_cast<Acl::Operation>(reply.int8());
  acl.permission = static_cast<Acl::Permission>(reply.int8());
  return acl;
}

}  // namespace

void upsert_scram_user(Connection& connection, const std::string& user, Scram mechanism,
                       const std::string& password) {
  if (password.empty()) throw Error({"user " + printable(user), "the password is empty", "give it one"});
  constexpr int iterations = 4096;
  const std::string salt = random_bytes(32);
  Writer request;
  request.count(0).count(1).string(user).int8(mechanism).int32(iterations);
  request.bytes(salt).bytes(salted_password(mechanism, password, salt, iterations)).end();
  alter_scram(connection, request, ErrorCode::none);
}

void delete_scram_user(Connection& connection, const std::string& user, Scram mechanism) {
  alter_scram(connection, Writer().count(1).string(user).int8(mechanism).end().count(0),
              ErrorCode::resource_not_found);
}

std::vector<Acl> describe_acls(Connection& connection) {
  constexpr int any = 1;
  Writer request;
  request.int8(any).null().int8(any).null().null().int8(any).int8(any);
  return ask(connection, describe_acls_api, request, [&](Reader& reply) {
    reply.skip(throttle_time_size);
    require(reply.outcome(), connection, describe_acls_api);
    std::vector<Acl> acls;
    std::size_t copied = 0;
    reply.each([&] {
      const Acl resource = read_acl_resource(reply);
      reply.each([&] {
        // Each entry gets a copy of the name, so a small reply could fill the memory.
        copied += resource.name.size();
        if (copied > std::size_t{64} << 20) throw Malformed("its ACLs' names add up to over 64 MiB");
        acls.push_back(read_acl_entry(reply, resource));
      });
    });
    return acls;
  });
}

void create_acls(Connection& connection, const std::vector<Acl>& acls) {
  if (acls.empty()) return;
  Writer request = acl_request(acls);
  ask(connection, create_acls_api, request, [&](Reader& reply) {
    reply.skip(throttle_time_size);
    reply.each([&] { require(reply.outcome(), connection, create_acls_api); });
  });
}

void delete_acls(Connection& connection, const std::vector<Acl>& acls) {
  if (acls.empty()) return;
  Writer request = acl_request(acls);
  ask(connection, delete_acls_api, request, [&](Reader& reply) {
    reply.skip(throttle_time_size);
    reply.each([&] {
      require(reply.outcome(), connection, delete_acls_api);
      reply.each([&] {
        require(reply.outcome(), connection, delete_acls_api);
        read_acl_entry(reply, read_acl_resource(reply));
      });
    });
  });
}

}  // namespace herald::kafka
