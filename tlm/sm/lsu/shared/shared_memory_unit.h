// The sockets of an SM's shared memory.
#pragma once

#include <string_view>

#include "tlm/core/unit.h"
#include "tlm/sm/lsu/memory_op.h"
#include "tlm/sm/messages.h"

namespace heddle::model {

/// An instruction with shared lanes has issued. Accesses start later, in the same order.
struct SharedIssue {
  Cycle now = 0;
  MemoryOp* op = nullptr;
  const isa::MemoryAccess* access = nullptr;
  /// If set, the unit is to move the data. It is not for an access that also has lanes in another space.
  bool perform = false;
};

struct SharedStart {
  Cycle now = 0;
  MemoryOp* op = nullptr;
  /// The answer: when it ends. The counters cannot wait for SharedFree, as a launch may end first.
  Cycle ends_at = 0;
  /// A unit that knows this at once, and is free at `ends_at`, sends neither SharedFree nor SharedDone.
  Cycle done_at = kNever;
};

struct SharedDone {
  Cycle now = 0;
  MemoryOp* op = nullptr;
  Cycle at = 0;  ///< When what it loaded can be used.
};

struct SharedFree {
  Cycle at = 0;  ///< When the next access may start.
};

/// It says when an access ends, and when its result is there, before those cycles come.
class SharedMemoryUnit : public Unit {
 public:
  static constexpr std::string_view kName = "shared_memory";
  using Unit::Unit;

  InSocket<SharedIssue> issues{"issues"};
  InSocket<SharedStart> starts{"starts"};
  InSocket<SharedRelease> releases{"releases"};
  OutSocket<SharedFree> free{"free"};
  OutSocket<SharedDone> done{"done"};
};

}  // namespace heddle::model
