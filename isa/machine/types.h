// Facts about operand types and opcodes.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "isa/machine/instruction.h"

namespace heddle::isa {

inline constexpr size_t kTypeCount = static_cast<size_t>(Type::kE5m2x2) + 1;
inline constexpr size_t kOpcodeCount = static_cast<size_t>(Opcode::kService) + 1;

/// Of the whole value, so 32 for kF16x2.
[[nodiscard]] unsigned bits_of(Type type);
/// The registers that hold one value.
[[nodiscard]] inline unsigned words_of(Type type) { return (bits_of(type) + 31) / 32; }
[[nodiscard]] constexpr bool is_signed(Type type) { return type >= Type::kS2 && type <= Type::kS16x2; }
[[nodiscard]] constexpr bool is_float(Type type) { return type >= Type::kF16; }
[[nodiscard]] constexpr bool is_integer(Type type) { return type >= Type::kB8 && type <= Type::kS16x2; }
/// Half or bfloat16, single or packed.
[[nodiscard]] constexpr bool is_half(Type type) { return type >= Type::kF16 && type <= Type::kBf16x2; }
[[nodiscard]] constexpr bool is_memory(Opcode opcode) { return opcode >= Opcode::kLoad && opcode <= Opcode::kTexture; }

/// Instruction::passes of one that is not SASS: the multiplier takes two for the high half of a product.
[[nodiscard]] inline uint8_t passes_of(Pipeline pipeline, Type type, uint32_t flags) {
  return pipeline == Pipeline::kIntegerMultiply && bits_of(type) >= 32 && (flags & (kWide | kHigh)) != 0 ? 2 : 1;
}

/// PTX's spelling, without the dot.
[[nodiscard]] std::string_view name_of(Type type);
[[nodiscard]] std::string_view name_of(Opcode opcode);
[[nodiscard]] std::optional<Type> type_named(std::string_view name);

}  // namespace heddle::isa
