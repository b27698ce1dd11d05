// Each scheduler's register banks, and the operand collectors that read them.
#pragma once

#include <array>

#include "tlm/core/hot_vector.h"
#include "tlm/sm/operands/operand_unit.h"
#include "tlm/sm/operands/sp_halves.h"
#include "tlm/sm/operands/write_port.h"

namespace heddle::model {

/// Timing contract. A bank reads sm.register_file.read_ports registers a cycle, for the instructions in the order of
/// their issue. An instruction keeps a collector until its sources are read and its pipe has taken it. Collectors are
/// used in turn, and the scheduler pauses while the next is taken. A pipeline's latency includes kReadStages cycles of
/// reading, or the instruction's own interval if that is longer; only a longer wait delays the result. The scheduler
/// also pauses for SpHalves and for the WritePort, where it has those.
///
/// In a staged SM a warp's registers follow the last one's through the banks, and every instruction takes a collector,
/// a pair's second a cycle after its first. Only kReadStages of reading are included. Instructions leave in order, one
/// a cycle, and those for the SP or the SFU no faster than the scheduler's lanes take them. A collector is free again
/// in the cycle before its instruction leaves, and the scheduler pauses unless it has enough for a whole issue.
class RegisterFile : public OperandUnit {
 public:
  static constexpr unsigned kReadStages = 3;

  RegisterFile(const sc_core::sc_module_name& name, const Site& site);

 private:
  static constexpr unsigned kMostCollectors = 48;

  struct File {
    unsigned scheduler = 0;
    unsigned last_warp = ~0U;
    unsigned next_collector = 0;
    WritePort write_port;
    Cycle next_start = 0;  ///< These three are of a staged SM.
    Cycle next_taken = 0;
    Cycle lanes_free_at = 0;
    std::array<Cycle, kMostCollectors> collectors_free_at{};
    std::array<Cycle, BankReads::kMostBanks> banks_free_at{};  ///< In quarters of a cycle.
  };

  void collect(Operation& operation);
  void collect_in_order(Operation& operation);
  /// Returns the cycles that it takes from `now`. Its warp's register 0 is in bank `first_bank`.
  Cycle read(File& file, const Operation& operation, Cycle now, unsigned first_bank);

  unsigned sm_;
  unsigned collectors_;
  unsigned write_patience_;
  unsigned banks_;
  unsigned issue_width_;
  unsigned lane_beats_;
  HotVector<SpHalves> halves_;  ///< By SP pipe; none if those are whole.
  HotVector<File> files_;
  HotVector<File*> file_of_;  ///< By warp.
};

}  // namespace heddle::model
