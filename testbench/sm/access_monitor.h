// Checks the address of every access that the SM's RTL makes, as the executor does, and counts them.
#pragma once

#include <deque>
#include <optional>

#include "testbench/sm/trace.h"
#include "tlm/sm/lsu/shared/bank_rule.h"

namespace heddle::testbench::sm {

class AccessMonitor {
 public:
  explicit AccessMonitor(const Trace& trace)
      : trace_(trace), sm_(trace.sm), rule_(model::find_bank_rule(sm_.config.bank_rule)) {}

  void reset() {
    in_banks_.clear();
    counted_ahead_ = 0;
  }
  /// Throws isa::Fault.
  void step();
  /// A launch can end while the banks still work on its last store, whose passes are then taken from the bank rule.
  void count_ahead();
  /// Whether shared memory has had an atomic that it makes a lane at a time.
  [[nodiscard]] bool has_serial_atomic() const { return has_serial_atomic_; }

 private:
  struct InBanks {
    const model::InstructionTiming* instruction = nullptr;
    const isa::Warp* warp = nullptr;
    isa::Row offsets{};
    isa::LaneMask lanes = 0;
    Cycle since = 0;
  };

  void check(const Access& seen);
  /// Returns how many. The bank rule says, unless `made` does.
  unsigned count_passes(const InBanks& access, std::optional<unsigned> made);
  void take_passes();
  void count_transaction();

  const Trace& trace_;
  Residents& sm_;
  bool has_serial_atomic_ = false;
  model::BankRule rule_;
  std::deque<InBanks> in_banks_;
  size_t counted_ahead_ = 0;  ///< Accesses that are still in the banks.
};

}  // namespace heddle::testbench::sm
