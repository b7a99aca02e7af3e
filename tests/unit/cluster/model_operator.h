#pragma once

#include <functional>
#include <memory>

#include "tests/unit/cluster/model_kubernetes.h"

namespace herald::cluster::model {

// What the user asks for.
struct Wish {
  int brokers = 3;
  int controllers = 3;
  bool combined = false;
  int settings = 0;
  int image = 0;
  int rotation = 0;
  bool operator==(const Wish&) const = default;
};

struct Pass {
  // Only those that change something, in order. The first is the record's, if that changed.
  std::vector<std::function<void()>> writes;
  Verdict verdict;
  SurveyRequest survey;
  bool survey_is_due = true;
  std::chrono::seconds patience{0};
  bool reports_done = true;  // its status says Ready, and not Progressing
};

// The product's decisions, between the model's terms and its own.
class Operator {
 public:
  virtual ~Operator() = default;
  // `world` holds the time, and what the operator remembers of Kafka.
  virtual Pass pass(const Wish& wish, const Observed& observed, World world, Stored& stored) = 0;
};

// Calls next_step(), on plans that are mere numbers. It is fast, and knows no certificates.
std::unique_ptr<Operator> stepping_operator();
// Calls decide(), and reads back the manifests.
std::unique_ptr<Operator> deciding_operator();

}  // namespace herald::cluster::model
