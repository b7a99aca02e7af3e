#include <gmock/gmock.h>

#include <atomic>
#include <barrier>
#include <thread>

#include "kube/parallel.h"
#include "kube/work_queue.h"

namespace herald::kube {
namespace {

using namespace std::chrono_literals;

TEST(WorkQueue, HoldsAKeyOnceAndRunsItAgainIfAddedMeanwhile) {
  WorkQueue queue;
  for (const char* key : {"a", "b", "a"}) queue.add(key);
  EXPECT_EQ(queue.take(), "a");
  queue.add("a");
  EXPECT_EQ(queue.take(), "b");
  queue.done("b");
  EXPECT_EQ(queue.depth(), 0) << "a is still with its worker";
  queue.done("a");
  EXPECT_EQ(queue.take(), "a");
  queue.done("a");
  EXPECT_EQ(queue.depth(), 0);
}

TEST(WorkQueue, KeepsTheEarliestDelay) {
  WorkQueue queue;
  const auto start = WorkQueue::Clock::now();
  queue.add_after("later", WorkQueue::Clock::duration::max());
  for (const auto delay : {3'600'000ms, 20ms, 7'200'000ms}) queue.add_after("a", delay);
  EXPECT_EQ(queue.take(), "a");
  EXPECT_GE(WorkQueue::Clock::now() - start, 20ms);
}

TEST(WorkQueue, PutsNewsBeforeKeysThatAreMerelyDue) {
  WorkQueue queue;
  for (const char* key : {"a", "b", "c"}) queue.add_after(key, 0s);
  EXPECT_EQ(queue.take(), "a");
  queue.add("news");
  for (const char* key : {"news", "b", "c"}) EXPECT_EQ(queue.take(), key);
}

TEST(WorkQueue, BacksOffPerKeyUntilForgotten) {
  WorkQueue queue(1s, 3s);
  for (const auto delay : {1s, 2s, 3s, 3s}) EXPECT_EQ(queue.retry("a"), delay);
  EXPECT_EQ(queue.retry("b"), 1s);
  queue.forget("a");
  EXPECT_EQ(queue.retry("a"), 1s);
}

TEST(WorkQueue, GivesAKeyToOneWorkerAndLosesNoAdd) {
  WorkQueue queue;
  std::atomic<int> wanted = 0;
  std::atomic<bool> busy = false;
  std::vector<std::jthread> workers(4);
  for (auto& worker : workers) {
    worker = std::jthread([&] {
      while (const auto key = queue.take()) {
        EXPECT_FALSE(busy.exchange(true));
        if (wanted == 5000) queue.shut_down();
        std::this_thread::yield();
        busy = false;
        queue.done(*key);
      }
    });
  }
  while (wanted < 5000) ++wanted % 2 == 0 ? queue.add("a") : queue.add_after("a", 1us);
  workers.clear();
  EXPECT_EQ(queue.take(), std::nullopt);
}

TEST(RunParallel, RunsAllWithinTheLimitAndRethrowsTheFirstFailure) {
  std::barrier together(3);
  std::atomic<int> running = 0;
  std::atomic<int> finished = 0;
  std::vector<std::function<void()>> tasks(9);
  for (int i = 0; i < 9; ++i) {
    tasks[i] = [&, i] {
      EXPECT_LE(++running, 3);
      together.arrive_and_wait();
      --running;
      ++finished;
      if (i % 2 == 1) throw std::runtime_error(std::to_string(i));
    };
  }
  std::string failure;
  try {
    run_parallel(tasks, 3);
  } catch (const std::runtime_error& error) {
    failure = error.what();
  }
  EXPECT_EQ(failure, "1");
  EXPECT_EQ(finished, 9);
}

}  // namespace
}  // namespace herald::kube
