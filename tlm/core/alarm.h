// Lets a SystemC process run a quantum at a time, and sleep through those in which it has no work.
#pragma once

#include <algorithm>
#include <systemc>

#include "configs/derived.h"
#include "tlm/core/clock.h"
#include "tlm/core/clock_dip.h"

namespace heddle::model {

/// The two ends of the links. Their quanta are half a quantum apart, so when a process starts one, the other end has
/// already run through its first half. With links at least half a quantum long, every arrival is then known.
enum class LinkEnd : uint8_t { kSm, kCentre };

/// The process is sensitive to event(), and starts by calling woke().
class Alarm {
 public:
  /// The cycles that the process is to run: from the first that has work to the end of that quantum.
  struct Stretch {
    Cycle first;
    Cycle end;
  };

  Alarm(const Config& config, LinkEnd end, unsigned quantum)
      : clock_(config.clock_mhz), end_(end), full_quantum_(quantum) {
    set_quantum(quantum);
  }

  [[nodiscard]] const sc_core::sc_event& event() const { return event_; }
  [[nodiscard]] unsigned quantum() const { return quantum_; }
  /// SystemC's time, which a running process is ahead of.
  [[nodiscard]] Cycle now() const { return dip_.shader_cycle_at(clock_.now()); }
  [[nodiscard]] sc_core::sc_time until(Cycle cycle) const { return clock_.until(dip_.to_full(cycle)); }

  /// Half a quantum then lasts no longer than at the full clock. What was asked for keeps its time.
  void follow(const ClockDip& dip) {
    const Cycle due = due_ == kNever ? kNever : dip.shader_cycle_at(dip_.to_full(due_));
    cancel();
    dip_ = dip;
    const auto half = static_cast<unsigned>(full_quantum_ / 2 * dip.kept / dip.pulses);
    set_quantum(dip.kept == dip.pulses ? full_quantum_ : std::max(1U, 2 * half));
    wake_at(due);
  }

  /// Keeps the earliest of the cycles asked for.
  void wake_at(Cycle cycle) {
    if (cycle >= due_) return;
    due_ = cycle;
    if (cycle >= quantum_start_) return;
    quantum_start_ = cycle - (cycle + lag_) % quantum_;
    event_.notify(until(quantum_start_));
  }
  /// Forgets every request.
  Stretch woke() {
    const Stretch stretch{due_, quantum_start_ + quantum_};
    due_ = quantum_start_ = kNever;
    return stretch;
  }
  void cancel() {
    due_ = quantum_start_ = kNever;
    event_.cancel();
  }

 private:
  void set_quantum(unsigned quantum) {
    quantum_ = quantum;
    lag_ = end_ == LinkEnd::kSm ? 0 : quantum - quantum / 2;
  }

  Cycle due_ = kNever;
  Cycle quantum_start_ = kNever;
  Clock clock_;
  ClockDip dip_;
  LinkEnd end_;
  unsigned full_quantum_;
  unsigned quantum_ = 0;
  unsigned lag_ = 0;
  sc_core::sc_event event_;
};

/// The least notice that a process needs of anything that does not come over a link: the longest quantum.
[[nodiscard]] inline unsigned least_notice(const Config& config) { return 2 * link_cycles(config); }

}  // namespace heddle::model
