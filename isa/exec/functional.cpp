#include "isa/exec/functional.h"

#include <algorithm>
#include <optional>

#include "isa/exec/batches.h"
#include "isa/exec/block_runner.h"
#include "isa/exec/float_environment.h"

namespace heddle::isa {

struct FunctionalRun::Parts {
  Parts(Grid& grid, uint64_t resident_blocks, GlobalWitness* witness, LoopSharer* threads)
      : blocks(grid.shape().grid.volume()), runner(grid, resident_blocks, witness) {
    if (blocks > 1 && witness == nullptr && can_speculate(grid)) batches.emplace(grid, runner, threads);
  }

  uint64_t blocks;
  BlockRunner runner;
  std::optional<Batches> batches;
};

FunctionalRun::FunctionalRun(Grid& grid, uint64_t resident_blocks, GlobalWitness* witness, LoopSharer* threads)
    : parts_(std::make_unique<Parts>(grid, resident_blocks, witness, threads)) {}
FunctionalRun::FunctionalRun(FunctionalRun&&) noexcept = default;
FunctionalRun& FunctionalRun::operator=(FunctionalRun&&) noexcept = default;
FunctionalRun::~FunctionalRun() = default;

bool FunctionalRun::advance(uint64_t budget) {
  const DefaultFloatEnvironment environment;
  const uint64_t first = warp_instructions();
  while (finished_blocks() < parts_->blocks) {
    if (warp_instructions() - first >= std::max<uint64_t>(budget, 1)) return false;
    parts_->batches ? parts_->batches->step() : parts_->runner.run_next_round();
  }
  return true;
}

uint64_t FunctionalRun::warp_instructions() const { return parts_->runner.warp_instructions; }
uint64_t FunctionalRun::thread_instructions() const { return parts_->runner.thread_instructions; }
uint64_t FunctionalRun::finished_blocks() const { return parts_->runner.finished_blocks; }
std::string FunctionalRun::describe() const { return parts_->runner.describe(); }

}  // namespace heddle::isa
