// Converts between cycles and SystemC's time.
#pragma once

#include <systemc>

#include "tlm/core/cycle.h"

namespace heddle::model {

class Clock {
 public:
  /// The period is rounded to SystemC's time resolution; cycle counts do not depend on it.
  explicit Clock(unsigned mhz) : period_(sc_core::sc_time(1.0 / mhz, sc_core::SC_US).value()) {}

  [[nodiscard]] Cycle now() const { return sc_core::sc_time_stamp().value() / period_; }
  [[nodiscard]] sc_core::sc_time duration(Cycle cycles) const { return sc_core::sc_time::from_value(cycles * period_); }
  /// The delay until `cycle` begins; zero if it has.
  [[nodiscard]] sc_core::sc_time until(Cycle cycle) const {
    const uint64_t present = sc_core::sc_time_stamp().value();
    const uint64_t then = cycle * period_;
    return sc_core::sc_time::from_value(then > present ? then - present : 0);
  }

 private:
  uint64_t period_;
};

}  // namespace heddle::model
