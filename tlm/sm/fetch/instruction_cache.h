// Two levels of instruction cache, and the prefetcher that runs ahead of the warps.
#pragma once

#include <vector>

#include "tlm/core/tag_array.h"
#include "tlm/sm/fetch/fetch_unit.h"

namespace heddle::model {

/// Timing contract. A launch's code streams in once, at sm.fetch_interval an instruction, a little ahead of the first
/// warp to need it. A line that is wanted again after it has left the first level takes the second level's latency, or
/// l2.latency. Entering a line also asks for the next sm.instruction_cache.prefetch_lines, so straight code goes at
/// that many lines in one such latency. Both levels replace the least recently used line, and take the set from its low
/// bits.
class InstructionCache : public FetchUnit {
 public:
  InstructionCache(const sc_core::sc_module_name& name, const Site& site);
  void reset() override { resident_lines_ = 0; }

 private:
  struct Line {
    uint64_t number = 0;  ///< From 1.
    Cycle arrives = 0;
  };

  void receive_residence(CodeResidence& residence);
  void receive_fetch(Fetch& fetch);
  void stream_in(const Fetch& fetch, KernelRun::Share& share);
  /// Returns when the first level has the line. One that is not counted has just streamed in.
  Cycle bring(uint64_t line, Cycle now, Counters* counters);

  const Config& config_;
  unsigned sm_;
  unsigned line_instructions_;
  unsigned ways_;
  unsigned sets_;
  uint64_t next_line_ = 1;
  uint64_t resident_lines_ = 0;  ///< Of all the launches in the SM.
  std::vector<Line> lines_;      ///< Each set from its most recently used.
  TagArray level2_;
};

}  // namespace heddle::model
