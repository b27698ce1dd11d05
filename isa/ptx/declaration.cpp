#include "isa/ptx/declaration.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <span>

#include "isa/machine/types.h"
#include "isa/ptx/expression.h"

namespace heddle::isa::ptx {
namespace {

constexpr uint32_t kMaxAlignment = 1U << 24;

std::optional<Storage> storage_named(std::string_view name) {
  if (name == ".reg") return Storage::kRegister;
  if (name == ".param") return Storage::kParameter;
  if (name == ".local") return Storage::kLocal;
  if (name == ".shared") return Storage::kShared;
  if (name == ".global") return Storage::kGlobal;
  if (name == ".const") return Storage::kConstant;
  if (name == ".tex") return Storage::kOpaque;
  return std::nullopt;
}

uint32_t parse_alignment(Lexer& lexer) {
  const uint32_t alignment = parse_count(lexer, kMaxAlignment);
  if (!std::has_single_bit(alignment)) lexer.fail(fmt::format("alignment {} is not a power of two", alignment));
  return alignment;
}

/// Everything before the first name.
Declaration parse_specifiers(Lexer& lexer) {
  Declaration declaration;
  const auto storage = storage_named(lexer.peek().text);
  if (!storage) lexer.fail_expecting("a state space such as .param or .reg");
  declaration.storage = *storage;
  lexer.next();
  while (lexer.at(Token::Kind::kDirective)) {
    if (lexer.accept(".align")) {
      declaration.alignment = parse_alignment(lexer);
    } else if (lexer.accept(".ptr")) {  // Describes what it points to, not the parameter.
      if (at_declaration(lexer)) lexer.next();
      if (lexer.accept(".align")) parse_alignment(lexer);
    } else if (lexer.at(".attribute")) {
      declaration.managed |= parse_attribute(lexer);
    } else if (lexer.at(".v2") || lexer.at(".v4") || lexer.at(".v8")) {
      declaration.vector = static_cast<unsigned>(lexer.next().text[2] - '0');
    } else if (lexer.accept(".texref") || lexer.accept(".samplerref") || lexer.accept(".surfref")) {
      declaration.storage = Storage::kOpaque;
      declaration.type = Type::kB64;
    } else if (const auto type = type_named(lexer.peek().text.substr(1))) {
      declaration.type = *type;
      lexer.next();
    } else {
      lexer.fail_expecting("a type");
    }
  }
  if (declaration.type == Type::kNone) lexer.fail_expecting("a type");
  if (bits_of(declaration.type) < 8 && (declaration.type != Type::kPred || declaration.storage != Storage::kRegister)) {
    lexer.fail(fmt::format("a variable cannot have type .{}", name_of(declaration.type)));
  }
  declaration.bytes = uint64_t{(bits_of(declaration.type) + 7) / 8} * declaration.vector;
  declaration.alignment = std::max(declaration.alignment, declaration.bytes);
  return declaration;
}

class InitializerParser {
 public:
  InitializerParser(Lexer& lexer, Declaration& declaration)
      : lexer_(lexer), declaration_(declaration), element_bytes_(bits_of(declaration.type) / 8) {}

  /// `strides` are the bytes between the items at each depth of braces. Returns the end of what was written.
  uint64_t parse(uint64_t offset, std::span<const uint64_t> strides) {
    if (!lexer_.at("{")) {
      parse_element(offset);
      return offset + element_bytes_;
    }
    if (strides.empty()) lexer_.fail("the initialiser has more braces than the variable has dimensions");
    lexer_.next();
    while (!lexer_.at("}")) {
      const bool nested = lexer_.at("{");
      const uint64_t end = parse(offset, strides.subspan(1));
      offset = nested ? offset + strides[0] : end;
      if (!lexer_.accept(",")) break;
    }
    lexer_.expect("}");
    return offset;
  }

 private:
  void parse_element(uint64_t offset) {
    if (offset + element_bytes_ > kMaxInitializerBytes) {
      lexer_.fail(fmt::format("the initialiser is longer than the limit of {} bytes", kMaxInitializerBytes));
    }
    std::vector<std::byte>& bytes = declaration_.initial;
    bytes.resize(std::max<size_t>(bytes.size(), offset + element_bytes_));
    if (lexer_.at(Token::Kind::kWord) && !lexer_.at("WARP_SZ")) return parse_address(offset, 0);
    const Operand literal = parse_expression(lexer_);
    std::optional<uint64_t> bits = literal_bits(literal, declaration_.type);
    if (!bits) lexer_.fail(fmt::format("this constant cannot initialise a .{}", name_of(declaration_.type)));
    if (lexer_.accept("(")) {  // A mask picks one byte of what follows.
      const auto shift = static_cast<unsigned>(std::countr_zero(literal.value)) % 64;
      bits = 0;
      if (lexer_.at(Token::Kind::kWord)) {
        parse_address(offset, shift);
      } else {
        bits = parse_integer(lexer_) >> shift;
      }
      lexer_.expect(")");
    }
    for (unsigned byte = 0; byte < std::min(element_bytes_, 8U); ++byte) {
      bytes[offset + byte] = static_cast<std::byte>(*bits >> 8 * byte);
    }
  }

  void parse_address(uint64_t offset, unsigned shift) {
    Relocation relocation;
    relocation.offset = offset;
    relocation.bytes = std::min(element_bytes_, 8U);
    relocation.shift = shift;
    relocation.symbol = lexer_.next().text;
    if (relocation.symbol == "generic" && lexer_.accept("(")) {
      relocation.generic = true;
      relocation.symbol = lexer_.expect(Token::Kind::kWord, "a variable");
      lexer_.expect(")");
    }
    if (lexer_.at("+") || lexer_.at("-")) relocation.addend = parse_integer(lexer_);
    declaration_.relocations.push_back(relocation);
  }

  Lexer& lexer_;
  Declaration& declaration_;
  unsigned element_bytes_;
};

void parse_initializer(Lexer& lexer, Declaration& declaration, std::span<const uint64_t> strides) {
  if (declaration.storage == Storage::kOpaque) {  // Sampler properties.
    while (!lexer.at(Token::Kind::kEnd) && !lexer.at(";")) lexer.next();
    return;
  }
  if (declaration.storage != Storage::kGlobal && declaration.storage != Storage::kConstant) {
    lexer.fail("only .global and .const variables can be initialised");
  }
  const uint64_t end = InitializerParser(lexer, declaration).parse(0, strides);
  if (declaration.bytes == 0) declaration.bytes = std::min(end, kMaxVariableBytes);
  if (declaration.initial.size() > declaration.bytes) {
    lexer.fail(fmt::format("the initialiser of '{}' is longer than the variable", declaration.name));
  }
}

/// A name with its dimensions and initial value.
Declaration parse_declarator(Lexer& lexer, Declaration declaration) {
  declaration.line = lexer.peek().line;
  declaration.name = lexer.expect(Token::Kind::kWord, "a name");
  if (lexer.accept("<")) {
    declaration.members = parse_count(lexer);
    lexer.expect(">");
  }
  std::vector<uint64_t> dimensions;
  while (lexer.accept("[")) {
    lexer.check_depth(dimensions.size());
    dimensions.push_back(lexer.at("]") ? 0 : parse_integer(lexer));
    lexer.expect("]");
  }
  if (!dimensions.empty() && declaration.storage == Storage::kRegister) lexer.fail("a register cannot be an array");
  std::vector<uint64_t> strides;
  if (declaration.vector > 1) strides.push_back(declaration.bytes / declaration.vector);
  for (size_t index = dimensions.size(); index-- > 0;) {
    if (declaration.bytes != 0 && dimensions[index] > kMaxVariableBytes / declaration.bytes) {
      lexer.fail(fmt::format("'{}' is larger than the limit of {} bytes", declaration.name, kMaxVariableBytes));
    }
    strides.insert(strides.begin(), declaration.bytes);
    declaration.bytes *= dimensions[index];
  }
  if (lexer.accept("=")) parse_initializer(lexer, declaration, strides);
  return declaration;
}

}  // namespace

bool at_declaration(const Lexer& lexer) { return storage_named(lexer.peek().text).has_value(); }

Linkage parse_linkage(Lexer& lexer) {
  if (lexer.accept(".visible")) return Linkage::kVisible;
  if (lexer.accept(".extern")) return Linkage::kExtern;
  if (lexer.accept(".weak") || lexer.accept(".common")) return Linkage::kWeak;
  return Linkage::kInternal;
}

bool parse_attribute(Lexer& lexer) {
  if (!lexer.accept(".attribute")) return false;
  lexer.expect("(");
  bool managed = false;
  for (unsigned depth = 1; depth > 0; lexer.next()) {
    if (lexer.at(Token::Kind::kEnd)) lexer.fail_expecting("')'");
    if (lexer.at("(")) ++depth;
    if (lexer.at(")")) --depth;
    managed |= lexer.at(".managed");
  }
  return managed;
}

Declaration parse_parameter(Lexer& lexer) {
  if (!lexer.at(".param") && !lexer.at(".reg")) lexer.fail_expecting("a .param or .reg parameter");
  return parse_declarator(lexer, parse_specifiers(lexer));
}

void parse_declarations(Lexer& lexer, Linkage linkage, std::vector<Declaration>& declarations) {
  Declaration specifiers = parse_specifiers(lexer);
  specifiers.linkage = linkage;
  do {
    declarations.push_back(parse_declarator(lexer, specifiers));
  } while (lexer.accept(","));
  lexer.expect(";");
}

}  // namespace heddle::isa::ptx
