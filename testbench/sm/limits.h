// The GPUs and kernels that the SM's RTL can run, and its parameters for them.
#pragma once

#include "testbench/core/unit.h"
#include "tlm/core/launch.h"

namespace heddle::testbench::sm {

// As in heddle_sm_pkg.
inline constexpr unsigned kPcBits = 20;
inline constexpr unsigned kPredicates = 16;
inline constexpr unsigned kOperandRows = 10;

inline constexpr unsigned kConstantLineWords = 16;
/// The one reason for the RTL to fall out of step that no kernel or key foretells.
inline constexpr std::string_view kLateResult = "a result found no free cycle of its register bank in time";

[[nodiscard]] inline unsigned warps_of(const Config& config) { return config.max_threads / isa::kWarpSize; }
/// Of each scheduler's registers.
[[nodiscard]] inline unsigned rows_of(const Config& config) {
  return config.registers / isa::kWarpSize / config.schedulers;
}

/// Of a collector's rows, how many a source takes.
[[nodiscard]] inline unsigned operand_rows(const isa::Operand& source) {
  return source.present() && source.kind != isa::Operand::Kind::kPredicate ? source.words : 0;
}

/// Throws std::runtime_error, naming the key.
[[nodiscard]] Parameters parameters_for(const Config& config);

/// How the SM is divided among a launch's blocks.
struct Layout {
  unsigned blocks = 0;
  unsigned warps = 0;  ///< Of a block, like the next.
  unsigned shared_bytes = 0;
  unsigned registers = 0;  ///< Of a thread.
};

/// Throws isa::Fault, naming the kernel and what the RTL lacks.
[[nodiscard]] Layout lay_out(const isa::Grid& grid, unsigned most_blocks, const Config& config);
/// Why the RTL, which runs these, does not do so in the model's cycles; nothing if it does.
[[nodiscard]] std::string why_out_of_step(const Config& config);
[[nodiscard]] std::string why_out_of_step(const model::Launch& launch, const Layout& layout, const Config& config);
[[nodiscard]] std::string_view why_out_of_step(const isa::Instruction& instruction);
[[noreturn]] void refuse(const isa::Program& program, const std::string& reason);

}  // namespace heddle::testbench::sm
