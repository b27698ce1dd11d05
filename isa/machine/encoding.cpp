#include "isa/machine/encoding.h"

#include <fmt/core.h>

#include <algorithm>
#include <bitset>
#include <utility>

#include "isa/machine/constant_rows.h"
#include "isa/machine/types.h"

namespace heddle::isa {
namespace {

using Bits = std::bitset<kInstructionBits>;
using Kind = Constant::Kind;

constexpr unsigned kScopes = 3;

/// The fields of the four sources, of which the last is never absolute.
struct SourceFields {
  Field code, negate, size;
  std::optional<Field> absolute{};
};
constexpr std::array<SourceFields, 4> kSourceFields{{{Field::kA, Field::kNegateA, Field::kSizeA, Field::kAbsoluteA},
                                                     {Field::kB, Field::kNegateB, Field::kSizeB, Field::kAbsoluteB},
                                                     {Field::kC, Field::kNegateC, Field::kSizeC, Field::kAbsoluteC},
                                                     {Field::kE, Field::kNegateE, Field::kSizeE}}};

/// The words that a code names, or nothing if it names no constant.
std::vector<Constant> constants_named(uint32_t code, uint32_t immediate, unsigned words) {
  const auto run = [&](Kind kind, uint32_t first, uint32_t step) {
    std::vector<Constant> all;
    for (unsigned word = 0; word < words; ++word) all.push_back({kind, first + word * step});
    return all;
  };
  const auto literal = [&](uint32_t low, uint32_t above) {
    std::vector<Constant> all = run(Kind::kLiteral, above, 0);
    all[0].value = low;
    return all;
  };
  if (code >= kFirstRegister) return {};
  if (code >= kFirstSmallLiteral) return literal(code - kFirstSmallLiteral, 0);
  if (code >= kFirstParameter) return run(Kind::kParameter, 4 * (code - kFirstParameter), 4);
  if (code >= kFirstPredicate) return {};
  if (code >= kFirstLaunchValue) return run(Kind::kLaunch, code - kFirstLaunchValue, 1);
  switch (code) {
    case kAllOnes:
      return literal(~0U, ~0U);
    case kImmediateUnsigned:
      return literal(immediate, 0);
    case kImmediateSigned:
      return literal(immediate, 0U - (immediate >> 31));
    case kImmediateHigh:
      return literal(0, immediate);
    case kParameterAtImmediate:
      return run(Kind::kParameter, immediate, 4);
    case kConstantAtImmediate:
      return run(Kind::kConstantBank, immediate, 4);
    default:
      return {};
  }
}

class Encoder {
 public:
  Encoder(const Program& program, uint32_t pc) : program_(program), pc_(pc), in_(program.code.at(pc)) {}

  InstructionWord word() {
    if (!spec_of(in_.opcode).is_encoded() || program_.is_sass()) refuse("its opcode");
    take_suffixes();
    take_operands();
    Bits bits;
    for (const FormatSpec::Slot& slot : spec_of(spec_of(in_.opcode).format).slots) {
      if (uint64_t{fields_[slot.field]} >> slot.bits == 0)
        bits |= Bits(std::exchange(fields_[slot.field], 0)) << slot.first;
    }
    for (const FieldSpec& left : field_specs()) {
      if (fields_[left.field] != 0) refuse(fmt::format("its {}", left.name));
    }
    InstructionWord word;
    for (size_t part = 0; part < word.size(); ++part) word[part] = (bits >> 32 * part & Bits(~0U)).to_ulong();
    return word;
  }

 private:
  [[noreturn]] void refuse(std::string_view what) const {
    throw Error(fmt::format("cannot run kernel {}: {}: no instruction word has room for {}: {}",
                            display_name(program_.name), locate(program_, pc_), what, disassemble(program_, pc_)));
  }

  void take_suffixes() {
    const auto take = [&](Field field, auto value) { fields_[field] = static_cast<uint32_t>(value); };
    take(Field::kOpcode, in_.opcode);
    take(Field::kUnit, in_.pipeline);
    take(Field::kType, in_.type);
    take(Field::kSourceType, in_.source_type);
    take(Field::kSecondType, in_.second_source_type);
    take(Field::kMode, in_.mode);
    take(Field::kRounding, in_.rounding);
    take(Field::kCombine, in_.combine);
    take(Field::kSpace, in_.space);
    take(Field::kScope, (static_cast<unsigned>(in_.scope) + kScopes - 1) % kScopes);
    take(Field::kJoin, in_.join + 1);
    take(in_.opcode == Opcode::kBranchTable ? Field::kCount : Field::kOffset, in_.offset);
    take(Field::kTarget, in_.target);
    uint32_t flags = in_.flags;
    for (const FieldSpec& spec : field_specs()) {
      if ((flags & spec.flag) != 0) take(spec.field, 1);
      flags &= ~spec.flag;
    }
    if (flags != 0) refuse("one of its suffixes");
  }

  void take_operands() {
    fields_[Field::kGuard] = in_.guard.index;
    fields_[Field::kNotGuard] = in_.guard.negate;
    take_operand(in_.dst[0], Field::kD, Field::kSizeD);
    if (in_.dst[1].present() && in_.dst[1].kind != Operand::Kind::kPredicate) refuse("its second result");
    fields_[Field::kP] = in_.dst[1].index;
    for (size_t index = 0; index < in_.src.size(); ++index) {
      const Operand& source = in_.src[index];
      const SourceFields& fields = kSourceFields[index];
      take_operand(source, fields.code, fields.size);
      fields_[fields.negate] = source.negate;
      if (source.absolute) fields_[fields.absolute.value()] = 1;
    }
  }

  void take_operand(const Operand& operand, Field code, Field size) {
    if (!operand.present()) return;
    fields_[size] = operand.words - 1;
    if (operand.kind != Operand::Kind::kConstant) {
      fields_[code] = (operand.kind == Operand::Kind::kRegister ? kFirstRegister : kFirstPredicate) + operand.index;
      return;
    }
    const std::optional<Spelling> spelling = spell(std::span(program_.constants).subspan(operand.index, operand.words));
    if (!spelling || (spelling->immediate && immediate_ && immediate_ != spelling->immediate)) refuse("its constants");
    fields_[code] = spelling->code;
    if (spelling->immediate) fields_[Field::kImmediate] = immediate_.emplace(*spelling->immediate);
  }

  const Program& program_;
  uint32_t pc_;
  const Instruction& in_;
  Fields fields_{};
  std::optional<uint32_t> immediate_;
};

class WordDecoder {
 public:
  explicit WordDecoder(Program& program) : program_(program) {}

  Instruction instruction(const Fields& fields) {
    Instruction in{.opcode = static_cast<Opcode>(fields[Field::kOpcode]),
                   .pipeline = static_cast<Pipeline>(fields[Field::kUnit]),
                   .type = static_cast<Type>(fields[Field::kType]),
                   .source_type = static_cast<Type>(fields[Field::kSourceType]),
                   .second_source_type = static_cast<Type>(fields[Field::kSecondType]),
                   .rounding = static_cast<Rounding>(fields[Field::kRounding]),
                   .space = static_cast<Space>(fields[Field::kSpace]),
                   .scope = static_cast<Scope>((fields[Field::kScope] + 1) % kScopes),
                   .combine = static_cast<Combine>(fields[Field::kCombine]),
                   .mode = static_cast<uint8_t>(fields[Field::kMode]),
                   .offset = static_cast<int32_t>(fields[Field::kOffset] | fields[Field::kCount]),
                   .target = fields[Field::kTarget],
                   .join = fields[Field::kJoin] - 1};
    if (fields[Field::kScope] >= kScopes) throw Error("an unknown scope");
    for (const FieldSpec& spec : field_specs()) in.flags |= fields[spec.field] != 0 ? spec.flag : 0;
    if (static_cast<size_t>(in.type) < kTypeCount) in.passes = passes_of(in.pipeline, in.type, in.flags);
    in.guard.index = static_cast<uint16_t>(fields[Field::kGuard]);
    in.guard.negate = fields[Field::kNotGuard] != 0;
    in.dst[0] = operand(fields, Field::kD, Field::kSizeD);
    if (fields[Field::kP] != 0) in.dst[1] = {static_cast<uint16_t>(fields[Field::kP]), Operand::Kind::kPredicate, 1};
    for (size_t index = 0; index < in.src.size(); ++index) {
      const SourceFields& source = kSourceFields[index];
      in.src[index] = operand(fields, source.code, source.size);
      in.src[index].negate = fields[source.negate] != 0;
      in.src[index].absolute = source.absolute && fields[*source.absolute] != 0;
    }
    return in;
  }

 private:
  Operand operand(const Fields& fields, Field code_field, Field size_field) {
    const uint32_t code = fields[code_field];
    const auto words = static_cast<uint8_t>(fields[size_field] + 1);
    if (code == kNoOperand) return {};
    if (code >= kFirstRegister) return {static_cast<uint16_t>(code - kFirstRegister), Operand::Kind::kRegister, words};
    if (code >= kFirstPredicate && code < kFirstParameter)
      return {static_cast<uint16_t>(code - kFirstPredicate), Operand::Kind::kPredicate, words};
    const std::vector<Constant> constants = constants_named(code, fields[Field::kImmediate], words);
    if (constants.empty()) throw Error("an unknown operand");
    return {rows_.row_of(constants, program_), Operand::Kind::kConstant, words};
  }

  Program& program_;
  ConstantRows rows_;
};

}  // namespace

std::optional<Spelling> spell(std::span<const Constant> words) {
  const uint32_t first = words.front().value;
  const auto within = [](uint32_t place, OperandCode start, OperandCode end) {
    return Spelling{static_cast<uint16_t>(place < uint32_t{end} - start ? start + place : uint32_t{kNoOperand})};
  };
  // Those that leave the immediate free come first.
  for (const Spelling& spelling :
       {within(first, kFirstSmallLiteral, kFirstRegister), within(first / 4, kFirstParameter, kFirstSmallLiteral),
        within(first, kFirstLaunchValue, kFirstPredicate), Spelling{kAllOnes}, Spelling{kImmediateUnsigned, first},
        Spelling{kImmediateSigned, first}, Spelling{kImmediateHigh, words.back().value},
        Spelling{kParameterAtImmediate, first}, Spelling{kConstantAtImmediate, first}}) {
    if (std::ranges::equal(constants_named(spelling.code, spelling.immediate.value_or(0), words.size()), words))
      return spelling;
  }
  return std::nullopt;
}

bool has_immediate(Opcode opcode) {
  return spec_of(opcode).is_encoded() && spec_of(spec_of(opcode).format).slots.back().field == Field::kImmediate;
}

InstructionWord encode(const Program& program, uint32_t pc) { return Encoder(program, pc).word(); }

Fields unpack(const InstructionWord& word) {
  Bits bits;
  for (size_t part = 0; part < word.size(); ++part) bits |= Bits(word[part]) << 32 * part;
  const auto mask_of = [](const FormatSpec::Slot& slot) { return Bits((uint64_t{1} << slot.bits) - 1); };
  const size_t opcode = (bits & mask_of(format_specs().front().slots.front())).to_ulong();
  if (opcode >= kOpcodeCount || !opcode_specs()[opcode].is_encoded()) throw Error("an unknown opcode");
  Fields fields{};
  for (const FormatSpec::Slot& slot : spec_of(opcode_specs()[opcode].format).slots) {
    fields[slot.field] = (bits >> slot.first & mask_of(slot)).to_ulong();
    bits &= ~(mask_of(slot) << slot.first);
  }
  if (bits.any()) throw Error("a bit that its format leaves unused");
  return fields;
}

void decode(std::span<const InstructionWord> words, Program& program) {
  WordDecoder decoder(program);
  for (const InstructionWord& word : words) {
    try {
      program.code.push_back(decoder.instruction(unpack(word)));
    } catch (const Error& error) {
      throw Error(fmt::format("invalid kernel image: instruction {} has {}", program.code.size(), error.what()));
    }
  }
}

std::string to_text(const InstructionWord& word) {
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", word[3], word[2], word[1], word[0]);
}

}  // namespace heddle::isa
