#include <gtest/gtest.h>

#include "operator/operator.h"

namespace herald::controller {
namespace {

TEST(ClusterDomain, IsReadFromTheSearchPath) {
  const std::pair<const char*, const char*> cases[] = {
      {"search herald.svc.cluster.local svc.cluster.local cluster.local\nnameserver 10.96.0.10\n",
       "cluster.local"},
      {"# search a svc.old\nnameserver 10.96.0.10\nsearch\ta.svc.k8s.example.  svc.k8s.example.\r\n",
       "k8s.example"},
      {"search a.svc.cluster.local svc.cluster.local cluster.local svc.corp.example", "cluster.local"},
      {"search svc.svc.cluster.local svc.cluster.local cluster.local", "cluster.local"},
      {"search a.svc.svc.example svc.svc.example svc.example", "svc.example"},
      {"search svc.corp.example corp.example", ""},
      {"search corp.example", ""},
      {"", ""},
  };
  for (const auto& [text, domain] : cases) EXPECT_EQ(find_cluster_domain(text), domain) << text;
}

}  // namespace
}  // namespace herald::controller
