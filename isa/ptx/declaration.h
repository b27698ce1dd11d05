// Declarations of registers, parameters and variables, with their initial values.
#pragma once

#include <vector>

#include "isa/ptx/lexer.h"
#include "isa/ptx/syntax.h"

namespace heddle::isa::ptx {

[[nodiscard]] bool at_declaration(const Lexer& lexer);
/// Takes any `.visible`, `.extern`, `.weak` or `.common`.
Linkage parse_linkage(Lexer& lexer);
/// Skips an `.attribute(...)`, and says whether it held `.managed`.
bool parse_attribute(Lexer& lexer);
/// One declaration with one name, as in a parameter list.
[[nodiscard]] Declaration parse_parameter(Lexer& lexer);
/// A declaration of one or more names, up to and including its semicolon.
void parse_declarations(Lexer& lexer, Linkage linkage, std::vector<Declaration>& declarations);

}  // namespace heddle::isa::ptx
