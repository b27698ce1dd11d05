// The stores and atomics that have yet to leave for global memory, against which the SM's requests are checked.
#pragma once

#include <deque>

#include "testbench/sm/trace.h"

namespace heddle::testbench::sm {

/// They leave in the order of the queue, some lanes at a time. Local memory needs no such check: the executor has its
/// own, so a wrong byte there shows when it is loaded.
class OwedWrites {
 public:
  explicit OwedWrites(const Trace& trace) : trace_(trace), sm_(trace.sm) {}

  void clear() { owed_.clear(); }
  /// The access has only its global lanes.
  void add(const Access& access) { owed_.push_back(access); }
  /// Compares any request of this cycle.
  void step();

 private:
  const Trace& trace_;
  Residents& sm_;
  std::deque<Access> owed_;
};

}  // namespace heddle::testbench::sm
