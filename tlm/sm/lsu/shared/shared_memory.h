// An SM's shared memory: its banks and their conflicts.
#pragma once

#include <vector>

#include "tlm/core/ring.h"
#include "tlm/sm/lsu/shared/bank_map.h"
#include "tlm/sm/lsu/shared/pass_counter.h"
#include "tlm/sm/lsu/shared/shared_memory_unit.h"

namespace heddle::model {

/// Timing contract. An access that starts in cycle t and needs p passes of c cycles keeps the banks until t + p * c.
/// Its result can be used from t + (p - 1) * c + latency. An atomic's passes take at least
/// sm.shared_memory.atomic_cycles.
class SharedMemory : public SharedMemoryUnit {
 public:
  SharedMemory(const sc_core::sc_module_name& name, const Site& site);
  void reset() override { passes_.clear(); }

  /// Its share of sm.shared_memory.latency.
  [[nodiscard]] static unsigned latency(const Config& config);

 protected:
  /// What an access needs under its launch's rule, with its lanes at these addresses in the banks.
  [[nodiscard]] Passes passes_of(const MemoryOp& op, const isa::MemoryAccess& access, const isa::Row& addresses,
                                 isa::AccessPattern pattern);
  /// Adds them to the launch's counters.
  void count_passes(MemoryOp& op, const isa::MemoryAccess& access, const isa::Row& addresses, Passes passes) const;
  [[nodiscard]] unsigned pass_cycles(const InstructionTiming& instruction) const {
    return instruction.takes_turns || instruction.counts_lanes ? atomic_cycles_ : pass_cycles_;
  }

 private:
  void issue(SharedIssue& issue);
  void start(SharedStart& start);
  void ignore(SharedRelease& /*release*/) {}  // The data lives with the block.
  /// Asks the map about each row that holds one of these bytes, unless it has before.
  void learn_rows(uint32_t bytes);
  [[nodiscard]] isa::Row place_words(const isa::MemoryAccess& access) const;

  unsigned sm_;
  unsigned banks_;
  unsigned pass_cycles_;
  unsigned atomic_cycles_;
  unsigned latency_;
  uint32_t known_bytes_ = 0;
  Ring<uint16_t> passes_;         ///< Of the accesses that have yet to start.
  std::vector<uint8_t> bank_of_;  ///< By word; empty while each is in the bank of its column.
  PassCounter usual_;
  PassCounter eight_byte_;
  Named<BankMap> map_;
};

}  // namespace heddle::model
