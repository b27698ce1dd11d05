// Lays out blocks and turns IR into Instructions.
#include <algorithm>
#include <utility>

#include "isa/lower/backend/passes.h"
#include "isa/lower/ir/cfg.h"
#include "isa/machine/constant_rows.h"

namespace heddle::isa::ir {
namespace {

constexpr isa::Operand kFrameRegister{0, isa::Operand::Kind::kRegister, 1};
constexpr isa::Operand kLinkRegister{1, isa::Operand::Kind::kRegister, 1};
constexpr Word kFrame{Word::Kind::kFramePointer};
/// In a frame, after the caller's frame pointer.
constexpr int32_t kReturnAddressOffset = 4;
constexpr uint32_t kBarriers = 16;

uint32_t aligned_frame_bytes(const Function& function) {
  return static_cast<uint32_t>(align_up(function.frame_bytes, 16));
}

class Emitter {
 public:
  Emitter(std::span<const AllocatedFunction> functions, Program& program) : functions_(functions), program_(program) {
    unsigned uniform_registers = 0;
    for (const AllocatedFunction& each : functions) {
      program.registers_per_thread = std::max(program.registers_per_thread, each.allocation.vector_registers);
      program.predicates = std::max(program.predicates, each.allocation.predicates);
      uniform_registers = std::max(uniform_registers, each.allocation.uniform_registers);
      // With no recursion, no chain of calls needs more than every frame at once.
      const uint64_t local_bytes = uint64_t{program.local_bytes} + aligned_frame_bytes(each.function);
      program.local_bytes = static_cast<uint32_t>(std::min<uint64_t>(local_bytes, 1U << 31));
    }
    if (functions.size() > 1 || program.unbounded_stack)
      program.registers_per_thread = std::max<uint32_t>(program.registers_per_thread, kLinkRegister.index + 1);
    first_uniform_row_ = program.registers_per_thread;
    program.register_rows = first_uniform_row_ + uniform_registers;
  }

  void run() {
    std::vector<uint32_t> entries;
    for (const AllocatedFunction& each : functions_) {
      entries.push_back(pc());
      if (each.address != 0) program_.functions.push_back({each.address, pc()});
      current_ = &each;
      emit_function();
    }
    for (Instruction& instruction : program_.code) {
      if (instruction.opcode == Opcode::kCall) instruction.target = entries[std::exchange(instruction.offset, 0)];
    }
  }

 private:
  [[nodiscard]] uint32_t pc() const { return static_cast<uint32_t>(program_.code.size()); }
  [[nodiscard]] uint32_t frame_bytes() const { return aligned_frame_bytes(current_->function); }
  [[nodiscard]] const Block& block_at(BlockId block) const { return current_->function.blocks[block]; }

  /// Which successor of a block is a bare exit that its branch can take the place of, or kNone.
  [[nodiscard]] uint32_t folded_exit(BlockId index) const {
    const Block& block = block_at(index);
    for (uint32_t side = 0; side < 2 && block.is_conditional(); ++side) {
      if (only_exits(block_at(block.successors[side])) && block.successors[1 - side] > index) return side;
    }
    return kNone;
  }

  void emit_function() {
    std::vector<BlockId> joins = find_joins(current_->function);
    const auto count = static_cast<BlockId>(joins.size());
    for (BlockId block = 0; block < count; ++block) {
      // Lanes that have no other place to meet, as some may exit, still return together.
      if (block_at(block).terminator().opcode == Opcode::kReturn) std::ranges::replace(joins, kNone, block);
    }
    if (!current_->function.is_kernel)
      append_step(stack_access(Opcode::kStore, kReturnAddressOffset), {kFrame}, block_at(0).code.front()).src[1] =
          kLinkRegister;
    std::vector<bool> folded(count);
    for (BlockId block = 0; block < count; ++block) {
      if (const uint32_t side = folded_exit(block); side != kNone) folded[block_at(block).successors[side]] = true;
    }
    const uint32_t first_pc = pc();
    const size_t first_entry = program_.jump_tables.size();
    std::vector<uint32_t> starts(count, kNoJoin);
    std::vector<BlockId> rare;
    for (BlockId block = 0, next = 0; block < count; block = next) {
      for (++next; next < count && folded[next];) ++next;
      starts[block] = pc();
      if (block_at(block).is_rare) {
        // Its code goes last, out of the instruction cache's way. Here ptxas has a call.
        append_step({Opcode::kBranch}, {}, block_at(block).terminator()).target =
            static_cast<BlockId>(count + rare.size());
        rare.push_back(block);
      } else {
        emit_block(block, next, joins[block]);
      }
    }
    for (const BlockId block : rare) {
      starts.push_back(pc());
      emit_block(block, kNone, joins[block]);
    }
    // Until now, targets and joins have been blocks.
    for (Instruction& instruction : std::span(program_.code).subspan(first_pc)) {
      if (instruction.opcode == Opcode::kBranch) instruction.target = starts[instruction.target];
      if (instruction.join == kNoJoin) continue;
      // As on hardware, each path runs the instruction that reconverges them, and they meet after it.
      instruction.join = starts[instruction.join] + (reconverges(block_at(instruction.join).code.front()) ? 1 : 0);
    }
    for (uint32_t& entry : std::span(program_.jump_tables).subspan(first_entry)) entry = starts[entry];
  }

  void emit_block(BlockId block, BlockId next, BlockId join) {
    const Code& code = block_at(block).code;
    std::for_each(code.begin(), std::prev(code.end()), [&](const Inst& inst) { emit_instruction(inst); });
    emit_terminator(block, next, join);
  }

  void emit_terminator(BlockId index, BlockId next, BlockId join) {
    static_assert(kNone == kNoJoin);
    const Block& block = block_at(index);
    Inst branch = block.terminator();
    if (branch.opcode == Opcode::kReturn) {
      append_step(stack_access(Opcode::kLoad, kReturnAddressOffset), {kFrame}, branch).dst[0] = kLinkRegister;
      append(branch).src[0] = kLinkRegister;
      return;
    }
    if (branch.opcode != Opcode::kBranch) {
      Instruction& last = append(branch);
      if (branch.opcode != Opcode::kBranchTable) return;
      last.target = static_cast<uint32_t>(program_.jump_tables.size());
      last.offset = static_cast<int32_t>(block.successors.size());
      last.join = join;
      program_.jump_tables.insert(program_.jump_tables.end(), block.successors.begin(), block.successors.end());
      return;
    }
    BlockId otherwise = block.successors[0];
    if (block.is_conditional()) {
      const uint32_t exit_side = folded_exit(index);
      const bool second_goes_first =
          block.successors[0] == next || (block.successors[1] <= index && block.successors[0] > index);
      const uint32_t side = exit_side != kNone ? exit_side : second_goes_first ? 1 : 0;
      branch.guard.negate ^= side == 1;
      otherwise = block.successors[1 - side];
      Instruction& conditional = append(branch);
      if (exit_side != kNone) {
        conditional.opcode = Opcode::kExit;
      } else {
        conditional.target = block.successors[side];
        conditional.join = join;
      }
      branch.guard = {};
    }
    if (otherwise != next) append(branch).target = otherwise;
  }

  void emit_instruction(const Inst& inst) {
    if (inst.opcode == Opcode::kCall || inst.opcode == Opcode::kCallIndirect) return emit_call(inst);
    if (inst.opcode == Opcode::kBarrier) {
      const uint64_t highest = std::min<uint64_t>(inst.src[0].bits().value_or(kBarriers), kBarriers - 1);
      program_.barriers = std::max(program_.barriers, static_cast<uint32_t>(highest) + 1);
    }
    const Instruction& added = append(inst);
    const bool is_idle_copy = inst.opcode == Opcode::kMov && !inst.pipeline && inst.src[0].plain() &&
                              added.dst[0].kind == added.src[0].kind && added.dst[0].index == added.src[0].index;
    if (is_idle_copy) program_.code.pop_back();
  }

  /// src[1] is the callee's frame, whose first word keeps the caller's frame pointer.
  void emit_call(const Inst& call) {
    const bool has_frame_pointer = !current_->function.is_kernel;
    if (has_frame_pointer) append_step(stack_access(Opcode::kStore), {call.src[1], kFrame}, call);
    append_step({Opcode::kMov, Type::kB32}, {call.src[1]}, call).dst[0] = kFrameRegister;
    append_step(call, {call.src[0]}, call).dst[0] = kLinkRegister;
    if (has_frame_pointer) append_step(stack_access(Opcode::kLoad), {kFrame}, call).dst[0] = kFrameRegister;
  }

  static Form stack_access(Opcode opcode, int32_t offset = 0) {
    return {.opcode = opcode, .type = Type::kB32, .space = Space::kLocal, .offset = offset};
  }
  Instruction& append_step(const Form& form, std::initializer_list<Operand> sources, const Inst& cause) {
    Inst step;
    step.become(form, sources);
    step.origin = cause.origin;
    return append(step);
  }

  Instruction& append(Inst inst) {
    if (has_literal_address(inst)) {
      const Constant address = constants_of(std::exchange(inst.src[0], kZero), frame_bytes()).front();
      inst.offset = static_cast<int32_t>(static_cast<uint32_t>(inst.offset) + address.value);
    }
    Instruction out{.opcode = inst.opcode,
                    .pipeline = pipeline_of(inst),
                    .passes = passes_of(pipeline_of(inst), inst.type, inst.flags),
                    .type = inst.type,
                    .source_type = inst.source_type,
                    .second_source_type = inst.second_source_type,
                    .rounding = inst.rounding,
                    .space = inst.space,
                    .scope = inst.scope,
                    .combine = inst.combine,
                    .mode = inst.mode,
                    .flags = (inst.flags & ~kLoweringFlags) | (inst.has(kOptsIntoL1) ? uint32_t{kReadOnly} : 0),
                    .offset = inst.offset,
                    .ptx_line = inst.origin.ptx_line,
                    .source_file = inst.origin.source_file,
                    .source_line = inst.origin.source_line};
    if (inst.guard.present()) out.guard = encode(inst.guard);
    for (size_t index = 0; index < out.dst.size(); ++index) out.dst[index] = encode(inst.dst[index]);
    for (size_t index = 0; index < out.src.size(); ++index) out.src[index] = encode(inst.src[index]);
    return program_.code.emplace_back(out);
  }

  isa::Operand encode(const Operand& operand) {
    using Kind = isa::Operand::Kind;
    if (!operand.present()) return {};
    isa::Operand out{0, Kind::kRegister, operand.size, operand.negate, operand.absolute};
    const Word first = operand[0];
    if (first.is_value()) {
      const Bank bank = current_->function.values[first.id];
      out.index = current_->allocation.registers[first.id];
      if (bank == Bank::kUniform) out.index = static_cast<uint16_t>(out.index + first_uniform_row_);
      if (bank == Bank::kPredicate) out.kind = Kind::kPredicate;
    } else if (first.kind == Word::Kind::kTruth) {
      out.kind = Kind::kPredicate;
      out.negate ^= first.id == 0;
    } else if (first.kind != Word::Kind::kFramePointer) {
      out.kind = Kind::kConstant;
      out.index = rows_.row_of(constants_of(operand, frame_bytes()), program_);
    }
    return out;
  }

  std::span<const AllocatedFunction> functions_;
  Program& program_;
  const AllocatedFunction* current_ = nullptr;
  uint32_t first_uniform_row_ = 0;
  ConstantRows rows_;
};

}  // namespace

void emit(std::span<const AllocatedFunction> functions, Program& program) { Emitter(functions, program).run(); }

}  // namespace heddle::isa::ir
