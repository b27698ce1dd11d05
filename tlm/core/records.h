// What a simulation leaves behind. Plain data: nothing here needs SystemC.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tlm/core/clock_dip.h"
#include "tlm/core/cycle.h"
#include "tlm/core/time_series.h"

namespace heddle::model {

enum class Stall : uint8_t {
#define HEDDLE_STALL(enumerator, name, meaning) enumerator,
#include "tlm/core/stalls.def"
#undef HEDDLE_STALL
  kCount
};
inline constexpr size_t kStallReasons = static_cast<size_t>(Stall::kCount);

/// Of one launch. Each unit declares its own in a counters.def of its folder, as HEDDLE_COUNTER(name, meaning), and the
/// build gathers those. The name is the counter's key in the statistics.
struct Counters {
#define HEDDLE_COUNTER(name, meaning) uint64_t name = 0;
#include "generated/counters.def"
#undef HEDDLE_COUNTER
  /// Warp-cycles by Stall. With issue_cycles they add up to warp_cycles.
  std::array<uint64_t, kStallReasons> stalls{};

  Counters& operator+=(const Counters& more) {
#define HEDDLE_COUNTER(name, meaning) name += more.name;
#include "generated/counters.def"
#undef HEDDLE_COUNTER
    for (size_t reason = 0; reason < kStallReasons; ++reason) stalls[reason] += more.stalls[reason];
    return *this;
  }
};

/// What one machine instruction, or all those of one source line, did in a launch.
struct Activity {
  uint64_t warp_instructions = 0;
  uint64_t thread_instructions = 0;
  std::array<uint64_t, kStallReasons> stalls{};  ///< Warp-cycles spent waiting to issue it.
  uint64_t divergent_branches = 0;
  uint64_t shared_requests = 0;
  uint64_t shared_wavefronts = 0;
  uint64_t shared_bank_conflicts = 0;
  uint64_t global_requests = 0;
  uint64_t global_sectors = 0;

  [[nodiscard]] uint64_t& stalled(Stall reason) { return stalls[static_cast<size_t>(reason)]; }
  Activity& operator+=(const Activity& more) {
    warp_instructions += more.warp_instructions;
    thread_instructions += more.thread_instructions;
    for (size_t reason = 0; reason < kStallReasons; ++reason) stalls[reason] += more.stalls[reason];
    divergent_branches += more.divergent_branches;
    shared_requests += more.shared_requests;
    shared_wavefronts += more.shared_wavefronts;
    shared_bank_conflicts += more.shared_bank_conflicts;
    global_requests += more.global_requests;
    global_sectors += more.global_sectors;
    return *this;
  }
};

struct CodeRecord {
  std::string file;                 ///< Empty if the PTX has no line table.
  uint32_t line = 0;                ///< In `file`, or 0.
  uint32_t ptx_line = 0;            ///< The first, where a record sums several instructions.
  std::optional<uint32_t> address;  ///< Likewise, and only in SASS, whose `ptx_line` is 0.
  std::string text;                 ///< Disassembly, for a single instruction.
  Activity activity;
};

/// The shared-memory access that lost most passes to conflicts.
struct ConflictRecord {
  uint32_t wavefronts = 0;
  uint32_t conflicts = 0;  ///< 0 if the launch had none.
  std::string file;
  uint32_t line = 0;
  uint32_t ptx_line = 0;
  std::optional<uint32_t> address;
  uint32_t lanes = 0;
  uint32_t bytes = 0;  ///< Per lane.
  std::array<uint32_t, 32> addresses{};
};

struct BlockRecord {
  uint64_t index = 0;
  uint32_t sm = 0;
  Cycle start_cycle = 0;
  Cycle end_cycle = 0;
};

/// The SM and the cycles for which each issued instruction is recorded.
struct TraceWindow {
  uint32_t sm = 0;
  Cycle first_cycle = 0;
  Cycle end_cycle = kNever;
};

struct IssueRecord {
  Cycle issue_cycle = 0;
  Cycle done_cycle = 0;  ///< When its result can be used, or its store has arrived.
  uint64_t block = 0;
  uint32_t instruction = 0;  ///< Index into KernelRecord::instructions.
  uint16_t slot = 0;         ///< In the SM. Its scheduler is this modulo sm.schedulers.
  uint16_t warp = 0;         ///< In its block.
  std::string unit;          ///< A kind of pipe, "load_store" or "control".
  uint16_t pipe = 0;         ///< Among the SM's pipes of that kind.
};
inline constexpr size_t kMaxIssueRecords = 200'000;

/// Cycles that a kind of pipe was held, summed over its pipes in all SMs.
struct PipeRecord {
  std::string name;
  uint32_t pipes_per_sm = 0;
  uint64_t busy_cycles = 0;
};

enum class Timing : uint8_t {
  kSimulated,
  kSkipped,    ///< It ran with no model.
  kEstimated,  ///< Likewise, and has the figures of launches like it.
};

/// One launch.
struct KernelRecord {
  // From the command processor.
  std::string name;
  bool is_sass = false;
  std::string why_not_sass;  ///< If it has SASS that could not be used.
  std::array<uint32_t, 3> grid{};
  std::array<uint32_t, 3> block{};
  std::array<uint32_t, 3> cluster{1, 1, 1};  ///< In blocks.
  uint32_t stream = 0;
  uint32_t registers_per_thread = 0;
  uint32_t static_shared_bytes = 0;
  uint32_t dynamic_shared_bytes = 0;
  uint32_t shared_carveout_bytes = 0;
  uint32_t l1_bytes = 0;  ///< What that left L1. A functional run has none.
  uint32_t blocks_per_sm = 0;
  std::vector<std::string> limited_by;  ///< Out of blocks, warps, registers and shared.

  // From the engine. A functional run fills in only the instruction counts and the nominal start and end.
  Timing timing = Timing::kSimulated;
  double error_cycles = 0;  ///< What it adds to the bound on the error of the run's estimates.
  Cycle start_cycle = 0;
  Cycle end_cycle = 0;
  ClockDip dip;             ///< Of the shader clock, which counts all of this record's cycles.
  Cycle active_cycles = 0;  ///< The most cycles that any SM held a warp.
  std::vector<uint32_t> blocks_by_sm;
  Counters counters;
  std::map<std::string, uint64_t> added_counters;  ///< Those that plugins declared.
  std::vector<PipeRecord> pipes;
  std::vector<CodeRecord> lines;  ///< Each source line that ran; with no line table, each PTX line.
  ConflictRecord worst_conflict;

  // Only if Launch::detailed.
  std::vector<CodeRecord> instructions;  ///< In program order.
  std::vector<BlockRecord> blocks;       ///< By index, up to kMaxBlockRecords.
  TimeSeries over_time;

  std::vector<IssueRecord> issues;  ///< Within Launch::trace, in their order, up to kMaxIssueRecords.

  /// How long it took, in cycles of gpu.clock_mhz.
  [[nodiscard]] Cycle duration() const { return dip.to_full(end_cycle) - dip.to_full(start_cycle); }
  [[nodiscard]] KernelRecord without_profile() const {
    KernelRecord rest = *this;
    rest.lines = rest.instructions = std::vector<CodeRecord>();
    rest.worst_conflict = {};
    rest.blocks = std::vector<BlockRecord>();
    rest.over_time = {};
    rest.issues = std::vector<IssueRecord>();
    return rest;
  }
};
inline constexpr uint64_t kMaxBlockRecords = 100'000;

enum class MemoryLevel : uint8_t { kL1, kL2, kDram };

/// One of the program's copies.
struct CopyRecord {
  enum class Direction : uint8_t { kHostToDevice, kDeviceToHost, kDeviceToDevice, kHostToHost };
  Cycle start_cycle = 0;
  Cycle end_cycle = 0;
  uint64_t bytes = 0;
  uint32_t stream = 0;
  Direction direction = Direction::kHostToDevice;
};

}  // namespace heddle::model
