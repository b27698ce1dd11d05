// Runs a grid with no timing model.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "isa/exec/grid.h"
#include "isa/exec/memory_access.h"

namespace heddle::isa {

/// Is shown what a run reads and writes of global memory. `block` counts blocks as they start.
class GlobalWitness {
 public:
  virtual void access(uint64_t block, const MemoryAccess& access, bool writes) = 0;
  virtual void range(uint64_t block, uint64_t physical, uint32_t bytes, bool writes) = 0;

 protected:
  ~GlobalWitness() = default;
};

/// Runs a loop of independent items.
class LoopSharer {
 public:
  /// Is given the first item of a run of them, and the one after its last.
  using Body = std::function<void(size_t first, size_t end)>;

  /// Calls `alone` for all items, or `shared` on several threads. What they throw comes out here.
  virtual void run(size_t items, const std::function<void()>& alone, const Body& shared) = 0;
  /// How long each item of the next loop will take on one thread.
  virtual void expect(std::chrono::duration<double> item) = 0;

 protected:
  ~LoopSharer() = default;
};

/// Keeps up to `resident_blocks` blocks under way if they wait for each other, and fewer when they do not.
///
/// Long blocks that need not wait go in batches, which `threads` may run ahead as Speculations. Nothing depends on
/// whether it does: such blocks always start zeroed, and advance() ends only between batches.
class FunctionalRun {
 public:
  FunctionalRun(Grid& grid, uint64_t resident_blocks, GlobalWitness* witness = nullptr, LoopSharer* threads = nullptr);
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
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace heddle::isa
