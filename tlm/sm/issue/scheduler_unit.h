// The sockets of an SM's warp schedulers.
#pragma once

#include <string_view>

#include "tlm/core/unit.h"
#include "tlm/sm/messages.h"

namespace heddle::model {

class SchedulerUnit : public Unit {
 public:
  static constexpr std::string_view kName = "warp_scheduler";
  using Unit::Unit;

  InSocket<Admission> admissions{"admissions"};
  InSocket<Offer> offers{"offers"};
  InSocket<WriteBack> write_backs{"write_backs"};
  InSocket<QueueCredit> credits{"credits"};
  InSocket<Pause> pauses{"pauses"};
  InSocket<L1Event> loads{"loads"};
  OutSocket<Issue> issues{"issues"};

  /// Called last in every cycle that the SM runs. Returns the next cycle with work.
  [[nodiscard]] virtual Cycle tick(Cycle now) = 0;
};

}  // namespace heddle::model
