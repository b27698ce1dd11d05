// The instruction cache of a staged SM. RTL twin: heddle_instruction_cache.
#pragma once

#include <vector>

#include "tlm/sm/fetch/code_source.h"
#include "tlm/sm/fetch/fetch_unit.h"

namespace heddle::model {

/// Timing contract. It is direct-mapped, and fills one line at a time. From the cycle after a restart has missed until
/// it hits, that line is the next, the lowest scheduler's first. The lines after it follow: all of a kernel that fits,
/// else CodeSource::lines_ahead. Looking at one that is there takes a cycle. A line replaces the old one in the cycle
/// after it is asked for, and can be read kDecodeCycles after its last instruction has come. Nothing is asked for while
/// the SM is empty, nor before a launch's thread indices have been counted.
class DecodedCache : public FetchUnit {
 public:
  static constexpr unsigned kDecodeCycles = 3;

  DecodedCache(const sc_core::sc_module_name& name, const Site& site);
  void reset() override;
  /// It chooses lines only when a fetch depends on them. This has it make those of all cycles before `end`.
  void catch_up(Cycle end) {
    if (resident_launches_ != 0) fill_until(end);
  }

 private:
  /// Fetches come up to a cycle out of order, so it remembers the line before.
  struct Place {
    uint64_t line = 0;  ///< From 1.
    Cycle from = 0;
    uint64_t earlier = 0;
    Cycle earlier_until = 0;
  };
  struct Want {
    KernelRun* run = nullptr;  ///< Null for none.
    uint32_t line = 0;
  };

  void receive_residence(CodeResidence& residence);
  void receive_fetch(Fetch& fetch);
  /// Makes the choices of all cycles before `end`.
  void fill_until(Cycle end);
  [[nodiscard]] uint64_t number_of(Want want) const { return want.run->shares[sm_].first_code_line + want.line; }
  [[nodiscard]] bool has(uint64_t number, Cycle now) const;

  unsigned sm_;
  unsigned lines_ahead_;
  PortLog* log_;
  CodeSource source_;
  std::vector<Place> places_;
  std::vector<Want> demands_;  ///< By scheduler.
  Want stream_;
  uint32_t stream_left_ = 0;
  Cycle idle_at_ = 0;
  uint64_t resident_lines_ = 0;  ///< Of all the launches in the SM.
  unsigned resident_launches_ = 0;
};

}  // namespace heddle::model
