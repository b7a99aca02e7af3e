#pragma once

#include <memory>
#include <string>

#include "kube/client.h"

namespace herald::kube {

struct ObjectReference {
  std::string api_version;
  std::string kind;
  std::string namespace_name;
  std::string name;
  std::string uid;
};

struct Event {
  ObjectReference regarding;
  bool warning = false;
  std::string reason;  // UpperCamelCase
  std::string note;    // cut to 1 kB
};

// Writes Events in the background, as best it can: past 256 waiting, new ones are dropped. So is one that
// repeats another within ten minutes.
class EventRecorder {
 public:
  // `controller` is a qualified name, such as "kafka.herald.dev/operator".
  EventRecorder(const Client& client, std::string controller);
  // Spends a few seconds at most on those still waiting.
  ~EventRecorder();

  // Thread-safe, and never waits.
  void record(Event event);

 private:
  class Sender;
  std::unique_ptr<Sender> sender_;
};

}  // namespace herald::kube
