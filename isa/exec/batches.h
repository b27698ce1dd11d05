// Which of a grid's blocks go in batches, and how threads run those ahead.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "isa/exec/block_runner.h"

namespace heddle::isa {

/// Blocks go in batches while the latest ones were of a length that is worth a Speculation, and none has had to wait
/// for another. Where a batch starts and ends follows from the blocks alone, never from the threads.
class Batches {
 public:
  /// can_speculate() must allow the grid.
  Batches(Grid& grid, BlockRunner& runner, LoopSharer* threads);

  /// Runs a batch, or else the runner's next round.
  void step();

 private:
  using Clock = std::chrono::steady_clock;

  struct Effort {
    Clock::duration time{};
    uint64_t instructions = 0;

    /// Seconds for each instruction.
    [[nodiscard]] double pace() const {
      return std::chrono::duration<double>(time).count() / static_cast<double>(instructions);
    }
  };

  /// From the blocks since the last plan.
  void plan();
  void run_batch();
  /// Finishes some of the next blocks on threads, and starts none after `most_instructions`. False if it has called
  /// `alone` instead.
  bool run_ahead(size_t blocks, uint64_t most_instructions, const std::function<void()>& alone);

  Grid& grid_;
  BlockRunner& runner_;
  LoopSharer* threads_;  ///< Null once they have not paid.
  uint64_t shortest_block_;
  bool has_waited_ = false;
  uint64_t mean_block_ = 0;      ///< Its instructions.
  uint64_t batch_blocks_ = 0;    ///< 0 unless blocks go in batches.
  uint64_t planned_blocks_ = 0;  ///< The runner's at the last plan, like the next.
  uint64_t planned_instructions_ = 0;
  Effort alone_;  ///< In batches, like the next.
  Effort shared_;
  std::vector<std::unique_ptr<BlockRunner>> helpers_;  ///< Those that are idle.
};

}  // namespace heddle::isa
