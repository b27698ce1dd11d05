// Lets a SystemC process sleep until the next cycle in which it has work.
#pragma once

#include <systemc>

#include "tlm/core/clock.h"

namespace heddle::model {

/// The process is sensitive to event(), and starts by calling woke().
class Alarm {
 public:
  explicit Alarm(unsigned mhz) : clock_(mhz) {}

  [[nodiscard]] const sc_core::sc_event& event() const { return event_; }
  [[nodiscard]] Cycle now() const { return clock_.now(); }

  /// Keeps the earliest of the cycles asked for.
  void wake_at(Cycle cycle) {
    if (cycle >= due_) return;
    due_ = cycle;
    event_.notify(clock_.until(cycle));
  }
  /// Returns the present cycle, and forgets every request.
  Cycle woke() {
    due_ = kNever;
    return now();
  }
  void cancel() {
    due_ = kNever;
    event_.cancel();
  }

 private:
  Cycle due_ = kNever;
  Clock clock_;
  sc_core::sc_event event_;
};

}  // namespace heddle::model
