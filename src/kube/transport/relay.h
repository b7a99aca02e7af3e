#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "kube/transport/wire.h"

namespace herald::kube {

// A loopback port that leads to one server through a proxy. cpprestsdk speaks neither SOCKS nor TLS to a
// proxy; this way nothing else needs to know of proxies. TLS to the server passes through unopened.
class ProxyRelay {
 public:
  ProxyRelay(Url proxy, Url server);
  ~ProxyRelay();

  int port() const { return port_; }
  // Why the last attempt failed; empty if it did not.
  std::string failure() const;

 private:
  struct Link;

  void accept();
  void serve(Link& link);

  const Url proxy_;
  const Url server_;
  boost::asio::io_context loop_{1};
  boost::asio::ip::tcp::acceptor acceptor_;
  int port_;
  mutable std::mutex mutex_;
  std::string failure_;
  std::list<Link> links_;
  std::thread thread_;
};

}  // namespace herald::kube
