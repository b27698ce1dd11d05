#include "isa/exec/batches.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <span>

namespace heddle::isa {
namespace {

// All in warp instructions.
/// A mean block must have this many, and outweigh zeroing its storage.
constexpr uint64_t kShortestBlock = 1U << 11;
constexpr uint64_t kWipedBytesPerInstruction = 16;
/// One that has more ends the batches.
constexpr uint64_t kLongestBlock = 1U << 23;
/// A plan after the first rests on at least this many.
constexpr uint64_t kShortestSample = 1U << 16;
/// Nothing else gets a turn during a batch, so it is planned for the first of these, and cut off at the second.
constexpr uint64_t kUsualBatch = 1U << 24;
constexpr uint64_t kLongestBatch = 1U << 28;

constexpr uint64_t kFewestBlocks = 32;
constexpr uint64_t kMostBlocks = 256;
/// Threads get this long to show that they pay, since their storage is new at first.
constexpr std::chrono::milliseconds kTrial{50};

uint64_t storage_bytes(const Grid& grid) {
  const uint64_t rows = grid.executable().rows_per_warp() + uint64_t{grid.local_bytes()} / 4;
  return grid.warps_per_block() * rows * sizeof(Row) + grid.shared_bytes();
}

}  // namespace

Batches::Batches(Grid& grid, BlockRunner& runner, LoopSharer* threads)
    : grid_(grid),
      runner_(runner),
      threads_(threads),
      shortest_block_(std::max(kShortestBlock, storage_bytes(grid) / kWipedBytesPerInstruction)) {}

void Batches::step() {
  batch_blocks_ != 0 ? run_batch() : runner_.run_next_round();
  if (has_waited_) {
    batch_blocks_ = 0;
  } else if (runner_.started_blocks == runner_.finished_blocks) {
    plan();
  }
}

void Batches::plan() {
  const uint64_t instructions = runner_.warp_instructions - planned_instructions_;
  if (planned_blocks_ != 0 && batch_blocks_ == 0 && instructions < kShortestSample) return;
  mean_block_ = instructions / (runner_.finished_blocks - planned_blocks_);
  const bool suits = mean_block_ >= shortest_block_ && mean_block_ <= kLongestBlock / 2;
  batch_blocks_ = suits ? std::clamp(kUsualBatch / mean_block_, kFewestBlocks, kMostBlocks) : 0;
  planned_blocks_ = runner_.finished_blocks;
  planned_instructions_ = runner_.warp_instructions;
}

void Batches::run_batch() {
  const uint64_t end = std::min(runner_.started_blocks + batch_blocks_, grid_.shape().grid.volume());
  const uint64_t last_instruction = runner_.warp_instructions + kLongestBatch;
  const auto run_until = [&](uint64_t block) {
    while (!has_waited_ && runner_.started_blocks < block && runner_.warp_instructions < last_instruction)
      has_waited_ = !runner_.run_whole_block(kLongestBlock);
  };
  const auto run_rest = [&] { run_until(end); };
  if (threads_ == nullptr || grid_.device().memory.has_withdrawn()) return run_rest();

  Clock::time_point since = Clock::now();
  uint64_t first = runner_.warp_instructions;
  const auto charge = [&](Effort& effort) {
    effort.time += Clock::now() - since;
    effort.instructions += runner_.warp_instructions - first;
    since = Clock::now();
    first = runner_.warp_instructions;
  };
  // One block by itself shows what the threads have to beat.
  if (alone_.instructions == 0) run_until(runner_.started_blocks + 1);
  charge(alone_);
  if (has_waited_) return;
  threads_->expect(std::chrono::duration<double>(alone_.pace() * static_cast<double>(mean_block_)));
  const bool shared = run_ahead(end - runner_.started_blocks, last_instruction - runner_.warp_instructions, run_rest);
  run_rest();
  charge(shared ? shared_ : alone_);
  if (shared_.time > kTrial && shared_.pace() > alone_.pace()) threads_ = nullptr;
}

bool Batches::run_ahead(size_t blocks, uint64_t most_instructions, const std::function<void()>& alone) {
  std::vector<Speculation> attempts;
  std::once_flag made;
  std::mutex mutex;
  std::atomic<size_t> first_failed = blocks;
  std::atomic<uint64_t> instructions = 0;
  threads_->run(blocks, alone, [&](size_t first, size_t end) {
    std::call_once(made, [&] { attempts.assign(blocks, Speculation(grid_)); });
    std::unique_lock lock(mutex);
    if (helpers_.empty()) helpers_.push_back(std::make_unique<BlockRunner>(grid_, 1, nullptr));
    std::unique_ptr<BlockRunner> helper = std::move(helpers_.back());
    helpers_.pop_back();
    lock.unlock();
    for (size_t place = first; place < std::min<size_t>(end, first_failed) && instructions < most_instructions;
         ++place) {
      if (!helper->attempt(runner_.started_blocks + place, kLongestBlock, attempts[place])) {
        first_failed = std::min<size_t>(first_failed, place);
        return;
      }
      instructions += attempts[place].warp_instructions;
    }
    lock.lock();
    helpers_.push_back(std::move(helper));
  });

  size_t within = 0;
  for (uint64_t sum = 0; within < attempts.size() && sum < most_instructions; ++within)
    sum += attempts[within].warp_instructions;
  const std::span<Speculation> candidates = std::span(attempts).first(within);
  for (const Speculation& block : candidates.first(Speculation::commit_in_order(candidates))) {
    runner_.warp_instructions += block.warp_instructions;
    runner_.thread_instructions += block.thread_instructions;
    ++runner_.started_blocks;
    ++runner_.finished_blocks;
  }
  return !attempts.empty();
}

}  // namespace heddle::isa
