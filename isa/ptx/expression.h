// Literals and constant expressions.
#pragma once

#include <cstdint>
#include <optional>

#include "isa/ptx/lexer.h"
#include "isa/ptx/syntax.h"

namespace heddle::isa::ptx {

/// Returns an operand of kind kInteger, kFloat or kDouble.
[[nodiscard]] Operand parse_expression(Lexer& lexer);
/// An expression that must be an integer.
[[nodiscard]] uint64_t parse_integer(Lexer& lexer);
/// One integer literal, no greater than `limit`.
[[nodiscard]] uint32_t parse_count(Lexer& lexer, uint32_t limit = ~uint32_t{0});

/// The bits of a literal used as a `type`, or nothing if it cannot be one.
[[nodiscard]] std::optional<uint64_t> literal_bits(const Operand& literal, Type type);

}  // namespace heddle::isa::ptx
