#include <gtest/gtest.h>

#include <cstdlib>

#include "tests/unit/cluster/history.h"

namespace herald::cluster::model {
namespace {

// HERALD_HISTORIES sets another number of them.
void play_histories(int count, std::unique_ptr<Operator> (*make_operator)(), bool with_certificates) {
  if (const char* wanted = std::getenv("HERALD_HISTORIES")) count = std::stoi(wanted);
  Tally tally;
  Tally breaches;
  for (int seed = 0; seed < count; ++seed) {
    const auto herald = make_operator();
    History history(seed, *herald, with_certificates, tally);
    try {
      history.play();
    } catch (const std::logic_error& breach) {
      const std::string text = breach.what();
      if (++breaches[text.substr(0, 30)] == 1)
        ADD_FAILURE() << "seed " << seed << ": " << text << "\n" << history.story();
    }
  }
  EXPECT_EQ(breaches, Tally{});
  for (const char* event : {"died", "restarted while serving", "tried fatal settings", "ElectingLeaders",
                            "Cordoning", "Draining", "Unregistering", "AddingVoter", "RemovingVoter"}) {
    EXPECT_GT(tally[event], 0) << "no history had " << event;
  }
}

TEST(Simulation, StepsKeepThePromisesAndComeToRest) { play_histories(2000, stepping_operator, false); }

TEST(Simulation, DecisionsKeepThePromisesAndComeToRest) { play_histories(30, deciding_operator, true); }

}  // namespace
}  // namespace herald::cluster::model
