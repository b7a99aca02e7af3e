#pragma once

namespace herald {

// Keeps SIGTERM and SIGINT for await_end_signal(). Call it before any thread starts.
void hold_end_signals();
void await_end_signal();

}  // namespace herald
