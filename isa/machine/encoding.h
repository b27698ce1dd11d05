// An Instruction as a word of 128 bits, and back.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "isa/machine/formats.h"
#include "isa/machine/program.h"

namespace heddle::isa {

/// Little-endian.
using InstructionWord = std::array<uint32_t, kInstructionBits / 32>;

/// The value of each field.
struct Fields : std::array<uint32_t, static_cast<size_t>(Field::kFields)> {
  uint32_t& operator[](Field field) { return at(static_cast<size_t>(field)); }
  uint32_t operator[](Field field) const { return at(static_cast<size_t>(field)); }
};

/// How an operand's field names some constant words.
struct Spelling {
  uint16_t code = kNoOperand;
  std::optional<uint32_t> immediate{};
};
/// Nothing if no code names them.
[[nodiscard]] std::optional<Spelling> spell(std::span<const Constant> words);
/// Whether its sources may use the immediate.
[[nodiscard]] bool has_immediate(Opcode opcode);

/// Throws Error for an instruction that has no word, such as one of SASS.
[[nodiscard]] InstructionWord encode(const Program& program, uint32_t pc);
/// Throws Error for an unknown opcode, or a bit that its format leaves unused.
[[nodiscard]] Fields unpack(const InstructionWord& word);
/// Fills in the program's `code` and `constants`. Throws Error.
void decode(std::span<const InstructionWord> words, Program& program);

/// As 32 hexadecimal digits.
[[nodiscard]] std::string to_text(const InstructionWord& word);

}  // namespace heddle::isa
