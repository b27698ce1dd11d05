// How WarpControl takes a block in, and reports its end.
#include <algorithm>

#include "configs/derived.h"
#include "tlm/sm/fetch/warp_control.h"

namespace heddle::model {

void WarpControl::reset() {
  free_blocks_ = low_bits(config_.max_blocks);
  const auto slots = static_cast<unsigned>(warps_.size());
  free_warps_.assign(divide_up(slots, 64), ~uint64_t{0});
  free_warps_.back() = low_bits((slots - 1) % 64 + 1);
  counters_.clear();
  fault_.reset();
}

void WarpControl::start_block(const BlockStart& start) {
  KernelRun& run = *start.run;
  KernelRun::Share& share = run.shares[sm_];
  issuing_ = &run;
  if (share.started_blocks++ == 0) share.fetched_at = share.warm_at = now_ + config_.cold_start_latency;
  if (share.resident_blocks++ == 0) {
    share.active_since = now_;
    residences.send({&run, true});
    for (WarpSlot& slot : warps_) slot.at_hand = 0;
  }

  if (run.launch.record.is_sass) counters_.resize(warps_.size());

  // The dispatcher's ledger has made sure that there is room.
  const auto number = static_cast<uint8_t>(lowest(free_blocks_));
  free_blocks_ &= ~bit(number);
  BlockSlot& block = blocks_[number];
  block.run = &run;
  block.index = start.index;
  block.start = now_;
  block.live_warps = run.launch.grid->warps_per_block();
  take_warp_slots(block);
  block.state.start(*run.launch.grid, start.index, {sm_, block.warps.data(), &now_});
  to_barriers.send({now_, BarrierRequest::Kind::kBlockStart, number, static_cast<uint8_t>(block.live_warps)});

  next_warp_start_ = std::max(next_warp_start_, now_ + config_.block_start_latency);
  for (unsigned index = 0; index < block.live_warps; ++index) {
    const unsigned warp = block.warps[index];
    const InstructionTiming* const code = run.timing.code.data();
    const Cycle first_issue = std::max(next_warp_start_, share.warm_at);
    next_warp_start_ += config_.warp_start_interval;
    warps_[warp] = {.state = &block.state.warp(index),
                    .code = code,
                    .instruction = code,
                    .run = &run,
                    .stalled_since = now_,
                    .held_until = first_issue,
                    .hold_reason = Stall::kNoInstruction,
                    .block = number,
                    .index = static_cast<uint8_t>(index),
                    .watched = run.traces(sm_) || instruments_->watching()};
    offers.send({now_, first_issue, code, warp, false});
  }
}

void WarpControl::take_warp_slots(BlockSlot& block) {
  block.warps.clear();
  for (unsigned word = 0; block.warps.size() < block.live_warps;) {
    if (free_warps_[word] == 0) {
      ++word;
      continue;
    }
    block.warps.push_back(static_cast<uint16_t>(word * 64 + lowest(free_warps_[word])));
    free_warps_[word] &= free_warps_[word] - 1;
  }
  for (const unsigned warp : block.warps) admissions.send({now_, warp, block.run->timing.scoreboard_entries});

  // Other sizes leave the next block's first warp with another scheduler anyway.
  if (!config_.staggered_blocks || block.live_warps % config_.schedulers != 0) return;
  for (auto row = block.warps.begin(); row != block.warps.end(); row += config_.schedulers) {
    std::rotate(row, row + stagger_, row + config_.schedulers);
  }
  stagger_ = (stagger_ + 1) % config_.schedulers;
}

[[gnu::noinline]] void WarpControl::retire(unsigned warp, Cycle now) {
  const WarpSlot& slot = warps_[warp];
  BlockSlot& block = blocks_[slot.block];
  slot.run->shares[sm_].counters.warp_cycles += now - block.start;
  if (--block.live_warps == 0) end_block(slot.block, now);
}

void WarpControl::end_block(unsigned number, Cycle now) {
  const BlockSlot& block = blocks_[number];
  KernelRun& run = *block.run;
  free_blocks_ |= bit(number);
  shared_releases.send({&block.state});
  for (const unsigned warp : block.warps) free_warps_[warp / 64] |= bit(warp % 64);
  if (std::vector<BlockRecord>& records = run.launch.record.blocks; block.index < records.size()) {
    records[block.index] = {block.index, sm_, block.start, now};
  }
  to_dispatcher.send({now + link_cycles(config_), sm_, SmReport::Kind::kBlockEnded, &run});

  KernelRun::Share& share = run.shares[sm_];
  ++share.unreported_blocks;
  if (--share.resident_blocks != 0) return;
  share.active_cycles += now - share.active_since;
  residences.send({&run, false});
  Settled message{now, &run};
  if (share.accesses_in_flight == 0) receive_settled(message);
}

void WarpControl::receive_settled(Settled& message) {
  KernelRun::Share& share = message.run->shares[sm_];
  to_dispatcher.send({std::max(message.now, share.settled_at) + link_cycles(config_), sm_, SmReport::Kind::kSettled,
                      message.run, std::exchange(share.unreported_blocks, 0)});
}

[[gnu::noinline]] void WarpControl::report_fault(const isa::Fault& fault, Cycle at) {
  if (fault_) return;
  fault_ = fault;
  to_dispatcher.send({at + link_cycles(config_), sm_, SmReport::Kind::kFault, issuing_, 0, &*fault_});
}

Offer WarpControl::upcoming(unsigned slot) const {
  isa::Warp ahead = *warps_[slot].state;
  ahead.leave_barrier({});  // The real release writes the barrier's result again.
  if (ahead.state() == isa::WarpState::kExited) return {now_, kNever, nullptr, slot};
  const InstructionTiming* const next = warps_[slot].code + ahead.pc();
  return {now_, kNever, next, slot, next->pairs_with_next && ahead.path_continues()};
}

size_t WarpControl::describe_blocks(std::vector<std::string>& out, size_t most) const {
  const uint64_t resident = low_bits(config_.max_blocks) & ~free_blocks_;
  for (const unsigned number : Members(resident)) {
    if (out.size() < most) out.push_back(blocks_[number].state.describe());
  }
  return count_bits(resident);
}

}  // namespace heddle::model
