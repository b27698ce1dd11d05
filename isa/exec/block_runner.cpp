#include "isa/exec/block_runner.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "isa/exec/block.h"

namespace heddle::isa {
namespace {

/// A warp runs on until it stops or has used this much, so that its registers stay in the host's cache.
constexpr int kSlice = 4096;
/// What an instruction that polls uses of the slice; any other uses 1.
constexpr int kPollCost = 256;
/// Rounds in which a warp used up its slice, before a block lets another one run: few if it was polling.
constexpr unsigned kPatience = 1024;
constexpr unsigned kPollingRoundCost = kPatience / 4;
constexpr size_t kDescribedBlocks = 8;

/// When every warp that could go on has failed this many waits in a row, the mbarriers are taken never to complete.
constexpr uint32_t kMostFailedWaits = 1U << 16;

/// The four warps of a warpgroup do a wgmma together, so when one has waited for it, all have read their factors.
/// Kernels rely on that to let one thread give up the shared memory.
class WarpgroupOrder {
 public:
  /// After a step of the warpgroup pipeline.
  void note(unsigned warp, const Instruction& instruction) {
    if (instruction.opcode == Opcode::kWarpgroupWait) {
      awaited_[warp] = committed_[warp] - std::min<uint64_t>(committed_[warp], instruction.offset);
    } else {
      ++committed_[warp];
    }
  }

  [[nodiscard]] bool holds(unsigned warp, uint64_t live_warps) const {
    if (awaited_[warp] == 0) return false;
    for (uint64_t rest = live_warps & uint64_t{15} << warp / 4 * 4; rest != 0; rest &= rest - 1) {
      if (committed_[std::countr_zero(rest)] < awaited_[warp]) return true;
    }
    return false;
  }

  void reset(unsigned warps) {
    committed_.assign(warps, 0);
    awaited_.assign(warps, 0);
  }

 private:
  std::vector<uint64_t> committed_;
  std::vector<uint64_t> awaited_;
};

}  // namespace

struct BlockRunner::Member {
  Block block;
  BarrierSet barriers;
  uint64_t live_warps = 0;
  WarpgroupOrder products;
};

/// The blocks of one cluster, which start together and keep their shared memory until the last has ended.
struct BlockRunner::Resident {
  explicit Resident(size_t blocks) : members(blocks) {
    for (Member& member : members) peers.push_back(&member.block);
  }

  [[nodiscard]] bool is_live() const { return std::ranges::any_of(members, &Member::live_warps); }

  /// Whether a warp is still held by the cluster's barrier.
  [[nodiscard]] bool holds(const Warp& warp) {
    if (warp.cluster_waits() <= cluster_rounds) return false;
    cluster_rounds = ~uint32_t{0};
    for (Member& member : members) {
      for (uint64_t rest = member.live_warps; rest != 0; rest &= rest - 1)
        cluster_rounds = std::min(cluster_rounds, member.block.warp(std::countr_zero(rest)).cluster_arrivals());
    }
    return warp.cluster_waits() > cluster_rounds;
  }

  [[nodiscard]] std::string describe() const {
    std::string text;
    for (const Member& member : members) {
      if (member.live_warps != 0) text.append(text.empty() ? "" : "\n").append(member.block.describe());
    }
    return text;
  }

  std::vector<Member> members;
  std::vector<Block*> peers;
  uint32_t cluster_rounds = 0;  ///< Of the cluster's barrier, that are known to be complete.
};

BlockRunner::BlockRunner(Grid& grid, uint64_t resident_blocks, GlobalWitness* witness)
    : grid_(grid),
      witness_(witness),
      cluster_blocks_(grid.shape().cluster.volume()),
      most_resident_(std::max<uint64_t>(resident_blocks / cluster_blocks_, 1)) {}

BlockRunner::~BlockRunner() = default;

std::string BlockRunner::describe() const {
  std::string text;
  size_t count = 0;
  for (const auto& resident : residents_) {
    if (!resident->is_live() || ++count > kDescribedBlocks) continue;
    if (!text.empty()) text += '\n';
    text += resident->describe();
  }
  if (count > kDescribedBlocks)
    text += fmt::format("\nand {} more {}", count - kDescribedBlocks, cluster_blocks_ > 1 ? "clusters" : "blocks");
  return text;
}

void BlockRunner::run_next_round() {
  Resident& resident = current();
  run_round(resident);
  if (!resident.is_live()) {
    finished_blocks += cluster_blocks_;
    impatience_ = 0;
  } else if (impatience_ >= kPatience) {
    next_resident();
  }
}

bool BlockRunner::run_whole_block(uint64_t longest) {
  const uint64_t first = warp_instructions;
  wipes_ = true;
  Resident& resident = current();
  do {
    run_round(resident);
    if (!resident.is_live()) {
      ++finished_blocks;
      impatience_ = 0;
      return true;
    }
  } while (impatience_ < kPatience && warp_instructions - first <= longest);
  return false;
}

bool BlockRunner::attempt(uint64_t block, uint64_t longest, Speculation& result) {
  ahead_ = &result;
  started_blocks = block;
  warp_instructions = thread_instructions = 0;
  try {
    result.finished = run_whole_block(longest);
  } catch (const Fault&) {
    return false;  // If the fault is real, it comes again in the block's turn.
  }
  result.warp_instructions = warp_instructions;
  result.thread_instructions = thread_instructions;
  return result.finished;
}

void BlockRunner::next_resident() {
  impatience_ = 0;
  ++current_;
  if (current_ == residents_.size() && (current_ == most_resident_ || !blocks_left())) current_ = 0;
}

BlockRunner::Resident& BlockRunner::current() {
  if (current_ == residents_.size()) residents_.push_back(std::make_unique<Resident>(cluster_blocks_));
  while (!residents_[current_]->is_live() && !blocks_left()) next_resident();
  Resident& resident = *residents_[current_];
  if (resident.is_live()) return resident;
  resident.cluster_rounds = 0;
  for (uint32_t rank = 0; Member & member : resident.members) {
    const auto sm = static_cast<uint32_t>(started_blocks % grid_.device().sm_count);
    member.block.start(
        grid_, grid_.block_of(started_blocks++ / cluster_blocks_, rank++),
        {sm, nullptr, &warp_instructions, resident.peers.data(), ahead_ != nullptr ? &ahead_->view : nullptr});
    if (wipes_) member.block.wipe();
    member.barriers.reset(grid_.warps_per_block());
    member.products.reset(grid_.warps_per_block());
    member.live_warps = ~uint64_t{0} >> (64 - grid_.warps_per_block());
  }
  return resident;
}

void BlockRunner::run_round(Resident& resident) {
  unsigned round_cost = 0;
  bool may_progress = false;
  const bool watched = witness_ != nullptr || ahead_ != nullptr;
  for (Member& member : resident.members) {
    for (uint64_t rest = member.live_warps; rest != 0; rest &= rest - 1) {
      const unsigned index = std::countr_zero(rest);
      Warp& warp = member.block.warp(index);
      if (warp.state() != WarpState::kReady || resident.holds(warp) || member.products.holds(index, member.live_warps))
        continue;
      round_cost = std::max(round_cost, watched ? run_slice<true>(member, warp) : run_slice<false>(member, warp));
      may_progress |= warp.failed_waits() < kMostFailedWaits;
      if (warp.state() != WarpState::kReady) report_stop(member, index);
    }
    if (member.barriers.deadlocked()) {
      throw Fault(FaultKind::kDeadlock, "deadlock: every warp of a block waits at a barrier that cannot complete\n" +
                                            member.block.describe());
    }
  }
  impatience_ += round_cost;
  if (!may_progress && resident.is_live()) {
    throw Fault(FaultKind::kDeadlock,
                fmt::format("deadlock: every warp of a {} waits at a barrier that cannot complete\n{}",
                            cluster_blocks_ > 1 ? "cluster" : "block", resident.describe()));
  }
}

inline bool BlockRunner::waits(Member& member, const Warp& warp, const Op& op) {
  if (op.instruction->pipeline == Pipeline::kWarpgroup) {
    member.products.note(warp.index(), *op.instruction);
    return member.products.holds(warp.index(), member.live_warps);
  }
  return op.instruction->opcode == Opcode::kClusterWait ||
         (op.instruction->opcode == Opcode::kMbarrier && warp.failed_waits() != 0);
}

[[gnu::noinline]] void BlockRunner::execute_in_view(Warp& warp, const Op& op) {
  const Instruction& instruction = *op.instruction;
  if (instruction.opcode == Opcode::kBulkCopy) {
    std::vector<BulkCopy> copies;
    warp.issue_bulk(op, copies);
    for (const BulkCopy& copy : copies) {
      for (const BulkCopy::Run& run : copy.runs)
        witness_->range(started_blocks - 1, run.physical, run.bytes, copy.kind == BulkKind::kStore);
      warp.block().deliver(copy);
    }
    return;
  }
  if (instruction.space == Space::kGeneric && instruction.opcode != Opcode::kCopyAsync && cluster_blocks_ > 1)
    return warp.execute(op);
  MemoryAccess access;  // NOLINT(cppcoreguidelines-pro-type-member-init): issue() fills in what is read.
  warp.issue(op, access);
  const bool writes = instruction.opcode == Opcode::kStore || instruction.opcode == Opcode::kAtomic;
  ahead_ != nullptr ? ahead_->note(access, writes) : witness_->access(started_blocks - 1, access, writes);
  warp.perform(op, access);
}

// Out of line, its loop has the host's registers to itself.
template <bool kWitnessed>
[[gnu::noinline]] unsigned BlockRunner::run_slice(Member& member, Warp& warp) {
  const Op* const ops = &grid_.executable().op(0);
  const uint64_t first = warp_instructions;
  int slice = kSlice;
  bool waited = false;
  do {
    const LaneMask lanes = warp.active_lanes();
    const uint64_t first_on_path = warp_instructions;
    do {
      const Op& op = ops[warp.pc()];
      ++warp_instructions;
      kWitnessed&& op.may_be_global ? execute_in_view(warp, op) : warp.execute(op);
      if (op.polls) [[unlikely]] {
        waited = waits(member, warp, op);
        slice -= waited ? slice : op.instruction->pipeline == Pipeline::kWarpgroup ? 0 : kPollCost - 1;
      }
    } while (--slice > 0 && warp.state() == WarpState::kReady && warp.active_lanes() == lanes);
    const unsigned threads = lanes == kAllLanes ? kWarpSize : std::popcount(lanes);
    thread_instructions += (warp_instructions - first_on_path) * threads;
  } while (slice > 0 && warp.state() == WarpState::kReady);
  // A loop with a barrier in it may be waiting for another block too, so every round costs something.
  const bool polled = slice <= 0 && warp_instructions - first < kSlice && !waited;
  return polled ? kPollingRoundCost : 1;
}

void BlockRunner::report_stop(Member& member, unsigned index) {
  for (uint64_t stopped = uint64_t{1} << index; stopped != 0;) {
    index = std::countr_zero(stopped);
    stopped &= stopped - 1;
    const Warp& warp = member.block.warp(index);
    const bool exited = warp.state() == WarpState::kExited;
    if (exited) member.live_warps &= ~(uint64_t{1} << index);
    const BarrierRelease release = exited ? member.barriers.exit() : member.barriers.arrive(index, warp.arrival());
    for (uint64_t rest = release.warps; rest != 0; rest &= rest - 1) {
      Warp& released = member.block.warp(std::countr_zero(rest));
      released.leave_barrier(release);
      if (released.state() != WarpState::kReady) stopped |= rest & (0 - rest);
    }
  }
}

}  // namespace heddle::isa
