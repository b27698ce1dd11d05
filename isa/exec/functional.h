// Runs a grid with no timing model.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "isa/exec/grid.h"

namespace heddle::isa {

/// Keeps up to `resident_blocks` blocks under way if they wait for each other, and fewer when they do not.
class FunctionalRun {
 public:
  FunctionalRun(Grid& grid, uint64_t resident_blocks);
  FunctionalRun(FunctionalRun&&) noexcept;
  FunctionalRun& operator=(FunctionalRun&&) noexcept;
  ~FunctionalRun();

  /// Runs about this many warp instructions. True once the grid has finished. Throws Fault.
  [[nodiscard]] bool advance(uint64_t budget);
  [[nodiscard]] uint64_t warp_instructions() const;
  [[nodiscard]] uint64_t thread_instructions() const;
  [[nodiscard]] uint64_t finished_blocks() const;
  /// What the unfinished blocks are doing.
  [[nodiscard]] std::string describe() const;

 private:
  class Scheduler;
  std::unique_ptr<Scheduler> scheduler_;
};

}  // namespace heddle::isa
