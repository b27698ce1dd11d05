// How WarpControl lends warps to the asynchronous units, and tells whether they will ever come back.
#include <algorithm>

#include "tlm/sm/fetch/warp_control.h"

namespace heddle::model {

[[gnu::noinline]] void WarpControl::announce(const BlockSlot& block, const isa::Warp* exited) {
  if (exited == nullptr) {
    for (const unsigned warp : block.warps) async_[warp] = {};
  }
  for (OutSocket<Tenancy>& unit : tenancies) unit.send({now_, &block, exited});
}

[[gnu::noinline]] void WarpControl::hand_over(unsigned warp) {
  const WarpSlot& slot = warps_[warp];
  async_[warp].held_since = now_;
  to_async[static_cast<unsigned>(slot.instruction->async_route)].send(
      {now_, slot.instruction, slot.state, slot.run, static_cast<uint16_t>(warp)});
}

void WarpControl::receive_handback(Handback& handback) {
  const unsigned warp = handback.warp;
  WarpSlot& slot = warps_[warp];
  const InstructionTiming& instruction = *slot.instruction;
  AsyncState& async = async_[warp];
  const Cycle issued = std::exchange(async.held_since, kNever);
  if (slot.state->failed_waits() == 0) {
    async.failing_since = kNever;
  } else if (instruction.async_route == AsyncRoute::kMbarrier) {
    async.failing_since = slot.state->failed_waits() == 1 ? issued : std::min(async.failing_since, issued);
    async.failed_at = now_;
  }

  const Cycle done_at = std::max({handback.done_at, handback.at, now_ + 1});
  if (instruction.has_result) write_backs.send({now_, done_at, &instruction, warp});
  if (instruction.counted) {
    counters_[warp].raise(instruction);
    counters_[warp].lower(instruction, false, done_at);
    if (instruction.has_result) counters_[warp].lower(instruction, true, done_at);
  }
  if (slot.run->traces(sm_)) slot.run->trace_end(issued, warp, instruction.pc, done_at);

  WarpStall stall{issued + instruction.stall_count, instruction.stall_count_reason};
  if (slot.state->pc() != instruction.pc + 1) stall = {issued + instruction.taken_stall_count, Stall::kBranchResolving};
  if (const Cycle at = std::max(handback.at, now_ + 1); at > stall.until) stall = {at, handback.reason};
  go_on(slot, warp, stall);
}

const ResidentBlock* WarpControl::find_block(uint64_t grid, uint64_t cluster) const {
  const auto found = std::ranges::find_if(
      blocks_, [&](const BlockSlot& block) { return block.cluster.grid == grid && block.cluster.number == cluster; });
  return found != blocks_.end() ? &*found : nullptr;
}

Cycle WarpControl::stands_still_since(unsigned warp) const {
  const WarpSlot& slot = warps_[warp];
  const AsyncState& async = async_[warp];
  if (slot.state->state() == isa::WarpState::kAtBarrier) return slot.stalled_since;
  // Between two tries, a loop may take a few instructions or sleep.
  constexpr Cycle kLongestPause = 10'000;
  const Cycle woke_at = slot.stall_reason == Stall::kSleeping ? slot.stalled_until : async.failed_at;
  const bool tries = async.held_since != kNever || now_ < woke_at + kLongestPause;
  return tries && slot.state->failed_waits() != 0 ? std::min(async.failing_since, async.held_since) : async.held_since;
}

void WarpControl::list_standstills(std::vector<Standstill>& out) const {
  for (const unsigned number : Members(low_bits(config_.max_blocks) & ~free_blocks_)) {
    const BlockSlot& block = blocks_[number];
    const bool may_change = !block.run->timing.uses_async_units || block.run->shares[sm_].accesses_in_flight != 0;
    Cycle since = may_change ? kNever : 0;
    for (unsigned index = 0; index < block.warps.size(); ++index) {
      if (block.states[index].state() != isa::WarpState::kExited)
        since = std::max(since, stands_still_since(block.warps[index]));
    }
    out.push_back({&block, since != 0 ? since : kNever});
  }
}

}  // namespace heddle::model
