// The SP twin's instruction decoder. Its names and numbers are those of rtl/sp_pipeline/heddle_sp_pkg.sv.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "isa/machine/instruction.h"

namespace heddle::testbench {

// clang-format off
enum class SpOp : uint8_t {
  kAdd, kSubtract, kShiftAdd, kMultiplyLow, kMultiplyHigh, kMultiplyWide, kExtreme, kAbsolute, kLogic, kShiftLeft,
  kShiftRight, kPermute, kSelect, kPredicates, kCompare, kCompareOn, kFloatCompare, kFloatExtreme, kFloatSelect,
  kFloatAdd, kFloatMultiply, kFloatFma,
};
// clang-format on

/// An operand that is absent reads as zero.
struct SpCommand {
  SpOp op = SpOp::kAdd;
  std::array<isa::Operand, 3> sources{};     ///< a, b and c. One of two words has its high word too.
  std::array<isa::Operand, 3> predicates{};  ///< p, q and r.
  unsigned mode = 0;
  unsigned bits = 32;
  bool is_signed = false;
  isa::Operand a_high{};                ///< Where that is a register of its own.
  std::optional<uint32_t> count{};      ///< A shift's, in the place of c.
  std::array<isa::Operand, 2> flags{};  ///< Where they go.
};

/// Nothing for an instruction that the RTL does not have.
[[nodiscard]] std::optional<SpCommand> decode_for_sp(const isa::Instruction& instruction);

}  // namespace heddle::testbench
