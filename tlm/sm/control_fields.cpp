#include "tlm/sm/control_fields.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "tlm/core/bits.h"

namespace heddle::model {
namespace {

constexpr unsigned kLongestWait = 64;  // In cycles. No fixed latency is longer.
constexpr unsigned kBranchStall = 5;   // The least that a branch is given, which is part of sm.branch_latency.

struct Latencies {
  unsigned assumed = 0;  ///< By the compiler; 0 if it is not fixed.
  unsigned actual = 0;
};

Latencies latencies_of(const InstructionTiming& timing, const Config& config) {
  if (timing.instruction->control.write_counter != isa::Control::kNoCounter) return {};
  if (timing.instruction->pipeline == isa::Pipeline::kHalf) return {config.compiled_half_latency, config.half_latency};
  if (timing.route == Route::kSp) return {config.compiled_sp_latency, config.sp_latency};
  if (timing.route == Route::kFp64) return {config.compiled_fp64_latency, config.fp64_latency};
  if (timing.route == Route::kTensor) return {config.compiled_tensor_latency, config.tensor_latency};
  return {};
}

unsigned cycles_to_next(const isa::Control& control) {
  return std::max<unsigned>(control.stall, control.yields ? 2 : 1);
}

/// Fits the producer that `code` starts with to its users in straight-line code, and notes by how much each may come
/// sooner.
void fit_to_users(std::span<InstructionTiming> code, const Config& config, const PipeLayout& pipes,
                  std::span<unsigned> cuts) {
  InstructionTiming& producer = code.front();
  const Latencies latencies = latencies_of(producer, config);
  if (latencies.assumed == 0) return;
  const unsigned own = pipes[index_of(pipe_kind(producer.resource))].latency;
  unsigned distance = 0;
  for (size_t user = 1; user < code.size() && distance < kLongestWait; ++user) {
    distance += cycles_to_next(code[user - 1].instruction->control);
    if (!overlap(producer.writes, code[user].reads)) continue;
    producer.extra_latency = static_cast<uint16_t>(std::min<unsigned>(
        producer.extra_latency, subtract_to(0, distance + latencies.actual, latencies.assumed + own)));
    cuts[user - 1] = std::max(cuts[user - 1], subtract_to(0, latencies.assumed, latencies.actual));
  }
}

/// The result of a load is for its counter to guard. It still must not land before an earlier one in the same register.
void leave_to_counter(InstructionTiming& timing) {
  const auto is_free = [](EntryRun run) { return run.count == 0; };
  for (EntryRun& written : timing.writes) {
    auto* const place = std::find_if(timing.reads.begin() + 1, timing.reads.end(), is_free);
    if (place != timing.reads.end()) *place = std::exchange(written, {});
  }
  timing.list_entries();
}

}  // namespace

void follow_control_fields(std::span<InstructionTiming> code, const Config& config) {
  const PipeLayout pipes = lay_out_pipes(config);
  std::vector<unsigned> cuts(code.size());
  for (size_t pc = 0; pc < code.size(); ++pc)
    fit_to_users(code.subspan(pc), config, pipes, std::span(cuts).subspan(pc));
  for (InstructionTiming& timing : code) {
    const isa::Instruction& instruction = *timing.instruction;
    const isa::Control& control = instruction.control;
    const bool has_write_counter = control.write_counter != isa::Control::kNoCounter;
    timing.stall_count = static_cast<uint8_t>(
        std::max<unsigned>(timing.stall_count, subtract_to(1, cycles_to_next(control), cuts[timing.pc])));
    if (timing.route == Route::kBranch)
      timing.taken_stall_count =
          static_cast<uint16_t>(timing.taken_stall_count + subtract_to(0, control.stall, kBranchStall));
    if (instruction.opcode == isa::Opcode::kConverge) {  // It fetches anew even if it goes straight on.
      timing.stall_count = static_cast<uint8_t>(std::max<unsigned>(timing.stall_count, timing.taken_stall_count));
      timing.stall_count_reason = Stall::kBranchResolving;
    }
    // The stall count runs once the last pass has issued.
    if (timing.resource == Resource::kMultiplier && instruction.passes > 1)
      timing.stall_count = static_cast<uint8_t>(timing.stall_count + subtract_to(0, config.wide_issue_cycles, 1));
    timing.counted = (timing.route <= Route::kShuffle || timing.async_route != AsyncRoute::kNone) &&
                     (has_write_counter || control.read_counter != isa::Control::kNoCounter);
    if (timing.counted) timing.counters = {control.read_counter, control.write_counter};
    timing.awaited = control.wait_mask;
    if (instruction.opcode == isa::Opcode::kAwaitCounter) {
      timing.awaited |= 1U << instruction.mode;
      timing.lenient_counter = instruction.mode;
      timing.allowed_pending = static_cast<uint8_t>(instruction.offset);
    }
    const bool passes_queue = timing.route == Route::kMemory || timing.route == Route::kShuffle;
    // A uniform load of a constant has no counter, as its latency is fixed.
    if (passes_queue && (has_write_counter || timing.resource == Resource::kNone)) leave_to_counter(timing);
  }
  for (size_t pc = 0; pc + 1 < code.size(); ++pc)
    code[pc].pairs_with_next &= code[pc].stall_count == config.issue_interval && code[pc + 1].awaited == 0;
}

}  // namespace heddle::model
