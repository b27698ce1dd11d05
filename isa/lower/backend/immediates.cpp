// An instruction word has one immediate. The constants that would need another, or more than it holds, get registers.
#include <algorithm>

#include "isa/lower/backend/passes.h"
#include "isa/machine/encoding.h"

namespace heddle::isa::ir {
namespace {

/// It needs no room: emission adds a literal address to the offset, and gives a callee's frame a move of its own.
bool is_left_to_emission(const Inst& inst, size_t index) {
  if (inst.opcode == Opcode::kCall || inst.opcode == Opcode::kCallIndirect) return index == 1;
  return index == 0 && has_literal_address(inst);
}

void fit(Function& function, Code& code, Code::iterator inst) {
  constexpr uint32_t kAnyLargeFrame = 1U << 20;
  std::optional<Operand> in_immediate;
  for (size_t index = 0; index < inst->src.size(); ++index) {
    Operand& source = inst->src[index];
    if (!source.is_constant() || function.is_predicate(source[0]) || is_left_to_emission(*inst, index)) continue;
    const std::optional<Spelling> spelling = spell(constants_of(source, kAnyLargeFrame));
    if (spelling && !spelling->immediate) continue;
    if (spelling && has_immediate(inst->opcode) && in_immediate.value_or(source).words == source.words) {
      in_immediate = source;
      continue;
    }
    const bool runs_uniform = inst->pipeline == Pipeline::kUniform;
    for (Word& word : source) {
      Inst& move =
          Builder(function, code, inst).copy(function.new_value(runs_uniform ? Bank::kUniform : Bank::kVector), word);
      if (runs_uniform) move.pipeline = Pipeline::kUniform;
      word = move.dst[0][0];
    }
  }
}

}  // namespace

bool has_literal_address(const Inst& inst) {
  const Operand& address = inst.src[0];
  return is_memory(inst.opcode) && address.size == 1 &&
         (address[0].is_literal() || address[0].kind == Word::Kind::kFrameBytes);
}

std::vector<Constant> constants_of(const Operand& operand, uint32_t frame_bytes) {
  std::vector<Constant> constants;
  for (const Word word : operand) {
    const Constant::Kind kind = word.kind == Word::Kind::kParameter      ? Constant::Kind::kParameter
                                : word.kind == Word::Kind::kConstantBank ? Constant::Kind::kConstantBank
                                : word.kind == Word::Kind::kLaunch       ? Constant::Kind::kLaunch
                                                                         : Constant::Kind::kLiteral;
    constants.push_back({kind, word.kind == Word::Kind::kFrameBytes ? frame_bytes : word.id});
  }
  return constants;
}

void fit_immediates(Function& function) {
  for (Block& block : function.blocks) {
    for (auto inst = block.code.begin(); inst != block.code.end(); ++inst) fit(function, block.code, inst);
  }
}

}  // namespace heddle::isa::ir
