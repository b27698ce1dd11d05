// A kernel made ready to run, and one launch of it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "isa/exec/device.h"
#include "isa/machine/program.h"

namespace heddle::isa {

/// An instruction with its handler and operands resolved. `Executable::op(pc)` is the one for `Program::code[pc]`.
struct Op;

/// Made once, when a kernel image is loaded.
class Executable {
 public:
  /// Throws Error if an instruction has no handler.
  explicit Executable(Program program);
  [[nodiscard]] const Program& program() const;
  [[nodiscard]] const Op& op(uint32_t pc) const;
};

struct Dim3 {
  uint32_t x = 1, y = 1, z = 1;
  [[nodiscard]] constexpr uint64_t volume() const { return uint64_t{x} * y * z; }
};

struct LaunchShape {
  Dim3 grid;
  Dim3 block;
  uint32_t dynamic_shared_bytes = 0;
  uint32_t stack_bytes = 0;  ///< Per thread, if Program::unbounded_stack.
  uint64_t grid_id = 0;
  uint64_t workspace_address = 0;  ///< Not 0 in a cooperative launch.
  uint64_t heap_address = 0;       ///< Mapped memory that device malloc hands out.
  uint64_t heap_bytes = 0;
};

/// Made when a launch starts, as it reads constant memory.
class Grid {
 public:
  Grid(std::shared_ptr<const Executable> executable, const LaunchShape& shape, std::span<const std::byte> parameters,
       Device& device);
  [[nodiscard]] const Executable& executable() const;
  [[nodiscard]] const LaunchShape& shape() const;
  [[nodiscard]] uint32_t warps_per_block() const;
};

}  // namespace heddle::isa
