// Runs a grid's blocks on one thread, with no timing model.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "isa/exec/functional.h"
#include "isa/exec/speculation.h"

namespace heddle::isa {

class Warp;

/// Keeps up to `resident_blocks` blocks under way if they wait for each other, and one when they do not.
class BlockRunner {
 public:
  uint64_t warp_instructions = 0;  ///< Also serves as %clock.
  uint64_t thread_instructions = 0;
  uint64_t started_blocks = 0;
  uint64_t finished_blocks = 0;

  BlockRunner(Grid& grid, uint64_t resident_blocks, GlobalWitness* witness);
  ~BlockRunner();

  /// Gives each warp of one cluster a turn.
  void run_next_round();
  /// Runs the next block while no other is under way. False if it takes more than `longest` instructions or seems to
  /// wait, and so goes on. It starts with zeroed storage, and so do all later ones.
  [[nodiscard]] bool run_whole_block(uint64_t longest);
  /// The same for any block, as a Speculation. After false, the runner is of no more use.
  [[nodiscard]] bool attempt(uint64_t block, uint64_t longest, Speculation& result);
  /// What the unfinished blocks are doing.
  [[nodiscard]] std::string describe() const;

 private:
  struct Member;
  struct Resident;

  [[nodiscard]] bool blocks_left() const { return started_blocks < grid_.shape().grid.volume(); }
  void next_resident();
  /// The cluster whose turn it is, newly started if its place was free.
  Resident& current();
  void run_round(Resident& resident);
  /// After a step that polls: whether the warp now waits for others.
  static bool waits(Member& member, const Warp& warp, const Op& op);
  /// The same as warp.execute(op), for an Op that may be global.
  void execute_in_view(Warp& warp, const Op& op);
  /// Returns what the slice costs of the block's patience.
  template <bool kWitnessed>
  unsigned run_slice(Member& member, Warp& warp);
  /// Tells the barriers that a warp has stopped. Those it releases may stop again at once.
  static void report_stop(Member& member, unsigned index);

  Grid& grid_;
  GlobalWitness* witness_;
  uint64_t cluster_blocks_;
  uint64_t most_resident_;
  std::vector<std::unique_ptr<Resident>> residents_;
  size_t current_ = 0;
  unsigned impatience_ = 0;
  bool wipes_ = false;
  Speculation* ahead_ = nullptr;
};

}  // namespace heddle::isa
