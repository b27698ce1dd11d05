// How WarpControl takes a block in, and reports its end.
#include <algorithm>

#include "configs/derived.h"
#include "tlm/sm/fetch/warp_control.h"

namespace heddle::model {

void WarpControl::reset() {
  free_blocks_ = low_bits(config_.max_blocks);
  free_warps_.assign(warps_.size(), 1);
  counters_.clear();
  for (BlockSlot& block : blocks_) block.cluster = {};
  fault_.reset();
  gates_.assign(staged_ ? warps_.size() : 0, {});
  restarters_.clear();
  restarters_.resize(staged_ ? config_.schedulers : 0);
  opening_.clear();
  starting_.clear();
  restarts_due_ = kNever;
}

void WarpControl::start_block(const BlockStart& start) {
  KernelRun& run = *start.run;
  KernelRun::Share& share = run.shares[sm_];
  issuing_ = &run;
  if (share.started_blocks++ == 0) share.fetched_at = share.warm_at = now_ + config_.cold_start_latency;
  if (share.resident_blocks++ == 0) {
    share.active_since = now_;
    share.activity = run.activity_table.rows_of_this_thread();
    residences.send({&run, true, now_});
    for (WarpSlot& slot : warps_) slot.at_hand = 0;
  }

  if (run.launch.record.is_sass) counters_.resize(warps_.size());

  // The dispatcher has made sure that there is room.
  const auto number = static_cast<uint8_t>(lowest(free_blocks_));
  free_blocks_ &= ~bit(number);
  BlockSlot& block = blocks_[number];
  block.run = &run;
  block.index = start.index;
  block.cluster = start.cluster;
  block.slot = number;
  block.start = now_;
  block.live_warps = run.launch.grid->warps_per_block();
  take_warp_slots(block);
  block.state.start(*run.launch.grid, start.index, {sm_, block.warps.data(), &now_, nullptr, start.view});
  block.states = {&block.state.warp(0), block.live_warps};
  if (staged_) {
    start_in_stages(block);
  } else {
    to_barriers.send({now_, BarrierRequest::Kind::kBlockStart, number, static_cast<uint8_t>(block.live_warps)});
    next_warp_start_ = std::max(next_warp_start_, now_ + config_.block_start_latency);
  }
  if (run.timing.uses_async_units) announce(block, nullptr);

  for (unsigned index = 0; index < block.live_warps; ++index) {
    const unsigned warp = block.warps[index];
    const InstructionTiming* const code = run.timing.code.data();
    const Cycle first_issue = staged_ ? kNever : std::max(next_warp_start_, share.warm_at);
    next_warp_start_ += staged_ ? 0 : config_.warp_start_interval;
    warps_[warp] = {.state = &block.state.warp(index),
                    .instruction = code,
                    .activity = share.activity,
                    .run = &run,
                    .stalled_since = now_,
                    .stalled_until = first_issue,
                    .stall_reason = Stall::kNoInstruction,
                    .block = number,
                    .index = static_cast<uint8_t>(index),
                    .watched = run.launch.detailed || instruments_->watching() || run.timing.uses_async_units};
    offers.send({now_, first_issue, code, warp, false});
  }
}

void WarpControl::move_to_this_thread() {
  if (std::exchange(thread_, std::this_thread::get_id()) == std::this_thread::get_id()) return;
  const uint64_t resident = low_bits(config_.max_blocks) & ~free_blocks_;
  const KernelRun* moved = nullptr;
  for (const unsigned number : Members(resident)) {
    KernelRun& run = *blocks_[number].run;
    ActivityTable::Row*& rows = run.shares[sm_].activity;
    if (std::exchange(moved, &run) != &run) rows = run.activity_table.rows_of_this_thread();
    for (const unsigned warp : blocks_[number].warps) {
      if (WarpSlot& slot = warps_[warp]; slot.block == number) slot.activity = rows + slot.instruction->pc;
    }
  }
}

void WarpControl::take_warp_slots(BlockSlot& block) {
  block.warps.clear();
  const bool in_rows = is_dealt_in_rows(*block.run);
  while (block.warps.size() < block.live_warps) {
    unsigned warp = in_rows ? block.warps.size() % config_.schedulers : 0;
    while (warp < warps_.size() && !free_warps_[warp]) warp += in_rows ? config_.schedulers : 1;
    // Another launch's blocks may have left the schedulers uneven.
    if (warp >= warps_.size()) warp = static_cast<unsigned>(std::ranges::find(free_warps_, 1) - free_warps_.begin());
    free_warps_[warp] = 0;
    block.warps.push_back(static_cast<uint16_t>(warp));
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
  KernelRun::Share& share = slot.run->shares[sm_];
  slot.run->count_resident_warp(sm_, block.start, now);
  ++share.exited_warps;
  free_warps_[warp] = config_.frees_exited_warps;
  if (slot.run->timing.uses_async_units) announce(block, slot.state);
  if (--block.live_warps == 0) end_block(slot.block, now);
}

void WarpControl::end_block(unsigned number, Cycle now) {
  const BlockSlot& block = blocks_[number];
  KernelRun& run = *block.run;
  free_blocks_ |= bit(number);
  shared_releases.send({&block.state});
  if (!config_.frees_exited_warps) {
    for (const unsigned warp : block.warps) free_warps_[warp] = 1;
  }
  if (std::vector<BlockRecord>& records = run.launch.record.blocks; block.index < records.size()) {
    records[block.index] = {block.index, sm_, block.start, now};
  }
  report_room(run, now);

  KernelRun::Share& share = run.shares[sm_];
  ++share.unreported_blocks;
  if (--share.resident_blocks != 0) return;
  share.active_cycles += now - share.active_since;
  residences.send({&run, false, now});
  Settled message{now, &run};
  if (share.accesses_in_flight == 0) receive_settled(message);
}

bool WarpControl::is_dealt_in_rows(const KernelRun& run) const {
  return config_.frees_exited_warps && run.launch.grid->warps_per_block() % config_.schedulers == 0;
}

unsigned WarpControl::count_stranded_slots() const {
  unsigned total = 0;
  unsigned fewest = ~0U;
  for (unsigned scheduler = 0; scheduler < config_.schedulers; ++scheduler) {
    unsigned free = 0;
    for (size_t warp = scheduler; warp < free_warps_.size(); warp += config_.schedulers) free += free_warps_[warp];
    total += free;
    fewest = std::min(fewest, free);
  }
  return total - fewest * config_.schedulers;
}

void WarpControl::report_room(KernelRun& run, Cycle now) {
  KernelRun::Share& share = run.shares[sm_];
  const unsigned block_warps = run.launch.grid->warps_per_block();
  uint64_t freed = uint64_t{share.started_blocks - share.resident_blocks + 1} * block_warps;
  if (config_.frees_exited_warps) {
    const uint64_t withheld =
        is_dealt_in_rows(run) ? std::min<uint64_t>(count_stranded_slots(), share.exited_warps) : 0;
    freed = std::max({freed, share.freed_warps, share.exited_warps - withheld});
  }
  const uint64_t before = std::exchange(share.freed_warps, freed);
  const auto part_of = [&](uint32_t need) {
    return static_cast<uint32_t>(freed * need / block_warps - before * need / block_warps);
  };
  to_dispatcher.send({.arrival = now + report_cycles(config_),
                      .sm = sm_,
                      .run = &run,
                      .warps = part_of(run.launch.needs.warps),
                      .registers = part_of(run.launch.needs.registers)});
}

void WarpControl::receive_settled(Settled& message) {
  KernelRun::Share& share = message.run->shares[sm_];
  to_dispatcher.send({std::max(message.now, share.settled_at) + report_cycles(config_), sm_, SmReport::Kind::kSettled,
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
  const InstructionTiming* const next = &warps_[slot].run->timing.code[ahead.pc()];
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
