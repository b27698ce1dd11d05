// How a unit that needs every clock edge, such as an RTL twin, joins a process that otherwise skips idle cycles.
#pragma once

#include <vector>

#include "tlm/core/cycle.h"

namespace heddle::model {

class Clocked {
 public:
  Clocked() = default;
  Clocked(const Clocked&) = delete;
  Clocked& operator=(const Clocked&) = delete;
  virtual ~Clocked() = default;

  /// Before anything else in a cycle: sends what the unit's registers say.
  virtual void begin_cycle(Cycle now) = 0;
  /// After everything else: the clock edge. Returns the next cycle that the unit needs, or kNever if it is idle.
  [[nodiscard]] virtual Cycle end_cycle(Cycle now) = 0;
};

/// The clocked units of one process; in the plain model, none. They also see cycles in which only others have work.
class ClockDomain {
 public:
  void add(Clocked& unit) { units_.push_back(&unit); }
  [[nodiscard]] bool empty() const { return units_.empty(); }

  void begin_cycle(Cycle now) {
    for (Clocked* unit : units_) unit->begin_cycle(now);
  }
  [[nodiscard]] Cycle end_cycle(Cycle now) {
    Cycle next = kNever;
    for (Clocked* unit : units_) {
      const Cycle wanted = unit->end_cycle(now);
      if (wanted < next) next = wanted;
    }
    return next;
  }

 private:
  std::vector<Clocked*> units_;
};

}  // namespace heddle::model
