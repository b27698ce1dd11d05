#include "isa/exec/functional.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <vector>

#include "isa/exec/block.h"
#include "isa/exec/float_environment.h"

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

struct Resident {
  Block block;
  BarrierSet barriers;
  uint64_t live_warps = 0;
};

}  // namespace

class FunctionalRun::Scheduler {
 public:
  Scheduler(Grid& grid, uint64_t resident_blocks)
      : grid_(grid), most_resident_(std::max<uint64_t>(resident_blocks, 1)) {}

  bool advance(uint64_t budget) {
    const DefaultFloatEnvironment environment;
    const uint64_t first = warp_instructions;
    while (finished_blocks < grid_.shape().grid.volume()) {
      if (warp_instructions - first >= std::max<uint64_t>(budget, 1)) return false;
      Resident& resident = current();
      run_round(resident);
      if (resident.live_warps == 0) {
        ++finished_blocks;
        impatience_ = 0;
      } else if (impatience_ >= kPatience) {
        next_resident();
      }
    }
    return true;
  }

  [[nodiscard]] std::string describe() const {
    std::string text;
    size_t count = 0;
    for (const auto& resident : residents_) {
      if (resident->live_warps == 0 || ++count > kDescribedBlocks) continue;
      if (!text.empty()) text += '\n';
      text += resident->block.describe();
    }
    if (count > kDescribedBlocks) text += fmt::format("\nand {} more blocks", count - kDescribedBlocks);
    return text;
  }

  uint64_t warp_instructions = 0;  ///< Also serves as %clock.
  uint64_t thread_instructions = 0;
  uint64_t finished_blocks = 0;

 private:
  [[nodiscard]] bool blocks_left() const { return started_blocks_ < grid_.shape().grid.volume(); }

  void next_resident() {
    impatience_ = 0;
    ++current_;
    if (current_ == residents_.size() && (current_ == most_resident_ || !blocks_left())) current_ = 0;
  }

  /// The block whose turn it is, newly started if its place was free.
  Resident& current() {
    if (current_ == residents_.size()) residents_.push_back(std::make_unique<Resident>());
    while (residents_[current_]->live_warps == 0 && !blocks_left()) next_resident();
    Resident& resident = *residents_[current_];
    if (resident.live_warps == 0) {
      const auto sm = static_cast<uint32_t>(started_blocks_ % grid_.device().sm_count);
      resident.block.start(grid_, started_blocks_++, {sm, nullptr, &warp_instructions});
      resident.barriers.reset(grid_.warps_per_block());
      resident.live_warps = ~uint64_t{0} >> (64 - grid_.warps_per_block());
    }
    return resident;
  }

  void run_round(Resident& resident) {
    unsigned round_cost = 0;
    for (uint64_t rest = resident.live_warps; rest != 0; rest &= rest - 1) {
      const unsigned index = std::countr_zero(rest);
      Warp& warp = resident.block.warp(index);
      if (warp.state() != WarpState::kReady) continue;
      round_cost = std::max(round_cost, run_slice(warp));
      if (warp.state() != WarpState::kReady) report_stop(resident, index);
    }
    impatience_ += round_cost;
    if (resident.barriers.deadlocked()) {
      throw Fault(FaultKind::kDeadlock, "deadlock: every warp of a block waits at a barrier that cannot complete\n" +
                                            resident.block.describe());
    }
  }

  /// Returns what the slice costs of the block's patience. Out of line, its loop has the host's registers to itself.
  [[gnu::noinline]] unsigned run_slice(Warp& warp) {
    const Op* const ops = &grid_.executable().op(0);
    const uint64_t first = warp_instructions;
    int slice = kSlice;
    do {
      const LaneMask lanes = warp.active_lanes();
      const uint64_t first_on_path = warp_instructions;
      do {
        const Op& op = ops[warp.pc()];
        ++warp_instructions;
        if (op.polls) [[unlikely]]
          slice -= kPollCost - 1;
        warp.execute(op);
      } while (--slice > 0 && warp.state() == WarpState::kReady && warp.active_lanes() == lanes);
      const unsigned threads = lanes == kAllLanes ? kWarpSize : std::popcount(lanes);
      thread_instructions += (warp_instructions - first_on_path) * threads;
    } while (slice > 0 && warp.state() == WarpState::kReady);
    // A loop with a barrier in it may be waiting for another block too, so every round costs something.
    return slice <= 0 && warp_instructions - first < kSlice ? kPollingRoundCost : 1;
  }

  /// Tells the barriers that a warp has stopped. Those it releases may stop again at once.
  static void report_stop(Resident& resident, unsigned index) {
    for (uint64_t stopped = uint64_t{1} << index; stopped != 0;) {
      index = std::countr_zero(stopped);
      stopped &= stopped - 1;
      const Warp& warp = resident.block.warp(index);
      const bool exited = warp.state() == WarpState::kExited;
      if (exited) resident.live_warps &= ~(uint64_t{1} << index);
      const BarrierRelease release =
          exited ? resident.barriers.exit() : resident.barriers.arrive(index, warp.arrival());
      for (uint64_t rest = release.warps; rest != 0; rest &= rest - 1) {
        Warp& released = resident.block.warp(std::countr_zero(rest));
        released.leave_barrier(release);
        if (released.state() != WarpState::kReady) stopped |= rest & (0 - rest);
      }
    }
  }

  Grid& grid_;
  uint64_t most_resident_;
  std::vector<std::unique_ptr<Resident>> residents_;
  size_t current_ = 0;
  unsigned impatience_ = 0;
  uint64_t started_blocks_ = 0;
};

FunctionalRun::FunctionalRun(Grid& grid, uint64_t resident_blocks)
    : scheduler_(std::make_unique<Scheduler>(grid, resident_blocks)) {}
FunctionalRun::FunctionalRun(FunctionalRun&&) noexcept = default;
FunctionalRun& FunctionalRun::operator=(FunctionalRun&&) noexcept = default;
FunctionalRun::~FunctionalRun() = default;

bool FunctionalRun::advance(uint64_t budget) { return scheduler_->advance(budget); }
uint64_t FunctionalRun::warp_instructions() const { return scheduler_->warp_instructions; }
uint64_t FunctionalRun::thread_instructions() const { return scheduler_->thread_instructions; }
uint64_t FunctionalRun::finished_blocks() const { return scheduler_->finished_blocks; }
std::string FunctionalRun::describe() const { return scheduler_->describe(); }

}  // namespace heddle::isa
