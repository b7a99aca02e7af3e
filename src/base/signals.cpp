#include "base/signals.h"

#include <csignal>

namespace herald {
namespace {

sigset_t end_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  return signals;
}

}  // namespace

void hold_end_signals() {
  const sigset_t signals = end_signals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

void await_end_signal() {
  const sigset_t signals = end_signals();
  int received = 0;
  sigwait(&signals, &received);
}

}  // namespace herald
