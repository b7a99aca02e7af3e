#pragma once

#include <cstddef>
#include <functional>
#include <vector>

namespace herald::kube {

// Runs every task, at most `limit` at a time, even if some throw. Then rethrows for the first that did.
void run_parallel(const std::vector<std::function<void()>>& tasks, std::size_t limit = 8);

}  // namespace herald::kube
