#include "tlm/sm/fetch/dependence_counters.h"

#include "tests/tlm/units/rig.h"

namespace heddle::model {
namespace {

class Counted : public testing::Test {
 protected:
  Counted() {
    load.counters = {0, 2};
    load.has_result = true;
    load.result_stall = Stall::kLongScoreboard;
    user.awaited = 1U << 2;
    counters.raise(load);
    counters.raise(load);
  }

  InstructionTiming load;
  InstructionTiming user;
  DependenceCounters counters;
};

TEST_F(Counted, AWaitIsForEveryLoadThatSharesTheCounter) {
  counters.lower(load, true, 700);
  EXPECT_EQ(counters.readiness(user).at, kNever);
  counters.lower(load, true, 40);
  EXPECT_EQ(counters.readiness(user).at, 700);
  EXPECT_EQ(counters.readiness(user).cause, Stall::kLongScoreboard);
}

TEST_F(Counted, SourcesAreFreeBeforeTheResultsCome) {
  counters.lower(load, false, 10);
  counters.lower(load, false, 14);
  user.awaited = 1U << 0;
  EXPECT_EQ(counters.readiness(user).at, 14);
  EXPECT_EQ(counters.drained().at, kNever);
}

TEST_F(Counted, ADependenceBarrierLeavesSomeUnderWay) {
  user.lenient_counter = 2;
  user.allowed_pending = 1;
  EXPECT_EQ(counters.readiness(user).at, kNever);
  counters.lower(load, true, 300);
  EXPECT_EQ(counters.readiness(user).at, 300);
}

}  // namespace
}  // namespace heddle::model
