#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <string>

namespace herald {

struct HttpReply {
  int status = 200;
  std::string content_type = "text/plain; charset=utf-8";
  std::string body;
};

// Serves probes and metrics until destroyed: GET only, one request per connection, at most 8 KiB of header,
// no body. Past 64 connections the oldest is dropped, so that silent clients cannot starve a probe.
class HttpEndpoint {
 public:
  // By path, without the query. Handlers share one thread, so they must be quick. One that throws gives 500.
  using Handlers = std::map<std::string, std::function<HttpReply()>>;

  struct Options {
    int port = 0;                                                   // 0 takes a free one
    std::string address;                                            // empty for every IPv4 and IPv6 address
    std::chrono::milliseconds patience = std::chrono::seconds(10);  // for a whole exchange
  };

  // Throws Error if it cannot listen.
  HttpEndpoint(const Options& options, Handlers handlers);
  ~HttpEndpoint();

  int port() const;

 private:
  class Server;
  std::unique_ptr<Server> server_;
};

}  // namespace herald
