// A module's PTX, and how it is lowered for a device.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "firmware/interface/registers.h"
#include "isa/exec/float_environment.h"
#include "isa/lower/module.h"

namespace heddle::driver {

struct Ptx {
  isa::Module code;
  /// By mangled name. These register counts stand in for those of Heddle's own allocator.
  std::map<std::string, isa::AssembledKernel, std::less<>> assembled{};

  struct Lowered : isa::LoweredKernel {
    uint32_t registers = 0;  ///< What a thread takes of the register file.
  };
  [[nodiscard]] Lowered lower(std::string_view name, const isa::Placement& placement,
                              const firmware::Capabilities& gpu) const {
    const isa::DefaultFloatEnvironment rounding;  // Lowering folds constants.
    std::optional<isa::AssembledKernel> fitting;
    const auto given = assembled.find(name);
    if (given != assembled.end() && given->second.registers <= gpu.max_registers_per_thread) fitting = given->second;
    Lowered lowered{code.lower(name, placement,
                               {.compute_capability = gpu.compute_capability,
                                .max_registers_per_thread = gpu.max_registers_per_thread,
                                .uniform_datapath = gpu.uniform_datapath != 0,
                                .registers_per_sm = gpu.registers_per_sm},
                               fitting)};
    lowered.registers = fitting ? fitting->registers : lowered.program.registers_per_thread;
    return lowered;
  }
};

}  // namespace heddle::driver
