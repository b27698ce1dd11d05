// What the SM needs to know of each instruction, worked out once for a kernel and a configuration.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "configs/config.h"
#include "isa/exec/grid.h"
#include "tlm/core/records.h"
#include "tlm/sm/bank_reads.h"
#include "tlm/sm/pipes.h"

namespace heddle::model {

/// Consecutive scoreboard entries. A kernel's predicates come first, then its registers. Entry 0 is never written.
struct EntryRun {
  uint16_t first = 0;
  uint16_t count = 0;
};

/// Where an instruction goes once it has issued. The first four are the SM's arithmetic pipelines. kShuffle is for all
/// that passes the load/store unit without reaching memory.
enum class Route : uint8_t { kSp, kSfu, kFp64, kTensor, kMemory, kShuffle, kBranch, kControl };
inline constexpr unsigned kArithmeticRoutes = 4;

/// The AsyncUnit that steps a warp past an instruction of Route::kControl.
enum class AsyncRoute : uint8_t { kWarpgroup, kMbarrier, kBulk, kCluster, kNone };
inline constexpr unsigned kAsyncRoutes = 4;
[[nodiscard]] AsyncRoute async_route_of(const isa::Instruction& instruction);

/// An mma's work, in FP16 multiply-adds.
[[nodiscard]] unsigned matrix_work(const isa::Instruction& instruction);

[[nodiscard]] constexpr bool is_branch(isa::Opcode opcode) {
  return opcode == isa::Opcode::kBranch || opcode == isa::Opcode::kBranchTable || opcode == isa::Opcode::kBranchIf ||
         opcode == isa::Opcode::kJump;
}

struct alignas(64) InstructionTiming {
  static constexpr unsigned kQuickEntries = 6;

  // What every issue needs comes first.
  const isa::Op* op = nullptr;
  /// Every entry of `reads` and `writes`, padded with zeros, unless `many_entries`.
  std::array<uint16_t, kQuickEntries> entries{};
  std::array<uint16_t, 2> written{};  ///< Likewise for `writes` alone, unless `many_written`.
  uint8_t results = 0;                ///< The runs in `writes`.
  bool many_entries = false;
  bool many_written = false;
  Resource resource = Resource::kNone;
  Route route = Route::kControl;
  Stall result_stall = Stall::kWait;                ///< What waiting for its result is called.
  Stall throttle_stall = Stall::kMathPipeThrottle;  ///< What waiting for its resource is called.
  uint16_t interval = 1;  ///< Its initiation interval in its pipe or the load/store unit, else in its scheduler.
  uint32_t pc = 0;
  uint16_t extra_latency = 0;    ///< Beyond its unit's: further passes or words, and the way to its result's user.
  uint8_t stall_count = 1;       ///< Cycles until its warp may issue again, unless it branches.
  bool pairs_with_next = false;  ///< The two are independent, and of kinds that may issue together.
  bool counts_lanes = false;     ///< An atomic that only adds 1, so lanes on one word can go as a count.
  bool takes_turns = false;      ///< Any other atomic.
  bool acquires = false;         ///< Its warp waits for it.
  Stall stall_count_reason = Stall::kWait;  ///< What its `stall_count` is called.
  uint16_t latency = 0;                     ///< From its start to the use of its result, if that is fixed.
  uint16_t first_pipe = 0;                  ///< Of its kind, counting all the SM's pipes in one series.
  uint8_t off_chip_interval = 1;            ///< From its start to that of the next global or local instruction.
  bool has_result = false;
  bool writes_at_once = false;  ///< A register, at a fixed time: its result cannot wait for the write port.
  uint8_t loaded_pairs = 0;     ///< Of words, by a shared load.
  // Of SASS.
  bool counted = false;  ///< It raises a dependence counter.
  uint8_t awaited = 0;   ///< The counters that it waits for.
  /// Those that it raises until it has read its sources, and until it has written its result.
  std::array<uint8_t, 2> counters{isa::Control::kNoCounter, isa::Control::kNoCounter};
  uint8_t lenient_counter = isa::Control::kNoCounter;  ///< Of `awaited`: it need only come down to `allowed_pending`.
  uint8_t allowed_pending = 0;

  std::array<BankReads, 2> bank_reads{};  ///< After another warp's instruction, and after its own warp's last.
  std::array<uint32_t, 4>
      prefetched{};  ///< Where the host keeps most of its registers, in bytes from the warp's first.
  const isa::Instruction* instruction = nullptr;
  std::array<EntryRun, 2> writes{};
  std::array<EntryRun, 5> reads{};  ///< The guard and the sources.

  uint16_t taken_stall_count = 1;  ///< Instead of `stall_count`, if its warp goes on elsewhere.
  uint16_t product_columns = 0;    ///< Of a wgmma; 0 in all but the last instruction of a lowered one.
  AsyncRoute async_route = AsyncRoute::kNone;
  std::optional<uint32_t> constant_operand;  ///< The address of a source in constant memory.

  [[nodiscard]] bool counts_sources() const { return counters[0] != isa::Control::kNoCounter; }
  /// Closes up `writes`, and fills in `entries`, `written` and `results` from them and `reads`.
  void list_entries();
};

[[nodiscard]] bool overlap(std::span<const EntryRun> these, std::span<const EntryRun> those);

struct KernelTiming {
  KernelTiming(const isa::Executable& executable, const Config& config);
  KernelTiming(const KernelTiming&) = delete;
  KernelTiming& operator=(const KernelTiming&) = delete;

  std::vector<InstructionTiming> code;
  unsigned scoreboard_entries = 0;
  bool uses_async_units = false;
};

}  // namespace heddle::model
