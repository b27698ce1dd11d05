// Register allocation: first fit over live ranges with holes, and spilling of whole values.
#include <algorithm>
#include <cmath>
#include <tuple>
#include <unordered_map>

#include "isa/lower/backend/passes.h"
#include "isa/lower/backend/runs.h"
#include "isa/lower/ir/cfg.h"
#include "isa/lower/ir/liveness.h"
#include "isa/machine/program.h"

namespace heddle::isa::ir {
namespace {

/// So few registers limit no GPU's occupancy by much.
constexpr unsigned kAlwaysAffordable = 10;

/// When each register of one bank is taken.
class RegisterFile {
 public:
  RegisterFile(unsigned first, unsigned limit) : first_(first), taken_(limit) {}

  /// Returns the register of offset 0.
  std::optional<unsigned> take(const Run& run, const std::vector<Ranges>& ranges) {
    for (unsigned base = first_; base < taken_.size(); ++base) {
      const bool fits = std::ranges::all_of(run.members, [&](Run::Member member) {
        return base + member.offset < taken_.size() && !overlap(taken_[base + member.offset], ranges[member.value]);
      });
      if (!fits) continue;
      for (const auto [value, offset] : run.members) {
        unite(taken_[base + offset], ranges[value]);
        used_ = std::max(used_, base + offset + 1);
      }
      return base;
    }
    return std::nullopt;
  }

  [[nodiscard]] unsigned used() const { return std::max(used_, first_); }

 private:
  unsigned first_;
  unsigned used_ = 0;
  std::vector<Ranges> taken_;
};

/// Keeps values in the frame, and in a register only around each instruction that names them.
class Spiller {
 public:
  Spiller(Function& function, const std::vector<ValueId>& values) : function_(function) {
    for (const ValueId value : values) {
      slots_[value] = static_cast<int32_t>(function.frame_bytes);
      function.frame_bytes += 4;
    }
  }

  void rewrite() {
    for (Block& block : function_.blocks) {
      for (auto inst = block.code.begin(); inst != block.code.end();) {
        const auto next = std::next(inst);
        rewrite(*inst, Builder(function_, block.code, inst), Builder(function_, block.code, next, inst->origin));
        inst = next;
      }
    }
  }

 private:
  [[nodiscard]] Form access(Opcode opcode, Word word) const {
    return {.opcode = opcode, .type = Type::kB32, .space = Space::kLocal, .offset = slots_.at(word.id)};
  }

  Word load(Builder& builder, Word word) {
    const Word loaded = builder.compute(access(Opcode::kLoad, word), 1, {function_.frame_pointer()})[0];
    return function_.is_predicate(word) ? builder.test(comparison(Comparison::kNe, Type::kU32), {loaded, kZero})
                                        : loaded;
  }

  void rewrite(Inst& inst, Builder before, Builder after) {
    for_each_use(inst, [&](Word& word) {
      if (slots_.contains(word.id)) word = load(before, word);
    });
    for_each_definition(inst, [&](Word& word) {
      if (!slots_.contains(word.id)) return;
      const Form store = access(Opcode::kStore, word);
      const bool is_predicate = function_.is_predicate(word);
      word = inst.overwrites() ? function_.new_value(function_.values[word.id]) : load(before, word);
      const Operand bits =
          is_predicate ? after.compute(Opcode::kSelp, Type::kB32, {Word::literal(1), kZero, word}) : word;
      after.emit(store, {}, {function_.frame_pointer(), bits});
    });
  }

  Function& function_;
  std::unordered_map<ValueId, int32_t> slots_;
};

/// A callee may use every register.
std::vector<ValueId> live_across_calls(const Function& function) {
  Ranges calls;
  uint32_t step = 0;
  for (const Block& block : function.blocks) {
    step += kPointsPerStep;
    for (const Inst& inst : block.code) {
      if (inst.opcode == Opcode::kCall || inst.opcode == Opcode::kCallIndirect)
        calls.push_back({step + kWrite, step + kAfter});
      step += kPointsPerStep;
    }
  }
  std::vector<ValueId> values;
  if (calls.empty()) return values;
  const std::vector<Ranges> ranges = live_ranges(function, Liveness(function));
  for (ValueId value = 0; value < ranges.size(); ++value) {
    if (overlap(ranges[value], calls)) values.push_back(value);
  }
  return values;
}

/// How often each value is named, counting loops as many rounds.
std::vector<double> estimate_traffic(const Function& function) {
  const Loops loops(function);
  std::vector<double> traffic(function.values.size());
  for (BlockId block = 0; block < function.blocks.size(); ++block) {
    const double rounds = std::pow(8.0, std::min(loops.depth(block), 8U));
    const auto count = [&](Word word) { traffic[word.id] += rounds; };
    for (const Inst& inst : function.blocks[block].code) {
      for_each_use(inst, count);
      for_each_definition(inst, count);
    }
  }
  return traffic;
}

/// One attempt to fit the code as it stands.
class Attempt {
 public:
  Attempt(Function& function, unsigned first, unsigned limit, ValueId first_temporary)
      : function_(function),
        first_(first),
        limit_(limit),
        first_temporary_(first_temporary),
        runs_(form_runs(function)),
        ranges_(live_ranges(function, Liveness(function))) {}

  /// Returns whether everything got a register. Single values can break up the space that runs need, so it also
  /// tries letting the runs choose first.
  bool assign_in_program_order() {
    constexpr double kWholeProgram = 0x1p32;
    const auto start_of = [&](const Run& run) {
      uint32_t start = kNone;
      for (const auto& member : run.members) {
        if (!ranges_[member.value].empty()) start = std::min(start, ranges_[member.value].front().from);
      }
      return static_cast<double>(start);
    };
    if (!assign(start_of)) return false;
    if (allocation_.vector_registers <= kAlwaysAffordable) return true;
    auto first_try = std::pair(allocation_, banks_);
    const bool fits = assign([&](const Run& run) {
      return start_of(run) - kWholeProgram * std::ranges::max(run.members, {}, &Run::Member::offset).offset;
    });
    if (!fits || allocation_.vector_registers >= first_try.first.vector_registers)
      std::tie(allocation_, banks_) = std::move(first_try);
    return true;
  }

  /// What is used least for its length comes last. What cannot be spilled comes first, and the widest of that.
  bool assign_by_worth() {
    const std::vector<double> traffic = estimate_traffic(function_);
    return assign([&](const Run& run) {
      double uses = 0;
      double length = 0;
      for (const auto& member : run.members) {
        if (member.value >= first_temporary_) continue;
        uses += traffic[member.value];
        for (const Range range : ranges_[member.value]) length += range.to - range.from;
      }
      return uses == 0 ? -static_cast<double>(run.members.size()) : length / uses;
    });
  }

  [[nodiscard]] const std::vector<ValueId>& homeless() const { return homeless_; }

  Allocation finish() {
    function_.values = std::move(banks_);
    return std::move(allocation_);
  }

 private:
  bool assign(const auto& rank_of) {
    std::vector<std::pair<double, size_t>> order;
    order.reserve(runs_.size());
    for (const Run& run : runs_) order.emplace_back(rank_of(run), order.size());
    std::ranges::sort(order);
    return assign_in(order);
  }

  bool assign_in(const std::vector<std::pair<double, size_t>>& order) {
    std::array<RegisterFile, 3> files{{{first_, limit_}, {kTruePredicate + 1, kMaxPredicates}, {0, kUniformRegisters}}};
    const auto file_of = [&](Bank bank) -> RegisterFile& { return files[static_cast<size_t>(bank)]; };
    banks_ = function_.values;
    allocation_.registers.assign(banks_.size(), 0);
    homeless_.clear();
    bool complete = true;
    for (const auto& [rank, index] : order) {
      const Run& run = runs_[index];
      Bank bank = Bank::kUniform;
      for (const auto& member : run.members) bank = std::min(bank, banks_[member.value]);
      std::optional<unsigned> base = file_of(bank).take(run, ranges_);
      if (!base && bank == Bank::kUniform) {
        bank = Bank::kVector;
        base = file_of(bank).take(run, ranges_);
      }
      complete &= base.has_value();
      for (const auto [value, offset] : run.members) {
        banks_[value] = bank;
        if (base) allocation_.registers[value] = static_cast<uint16_t>(*base + offset);
        if (!base && value < first_temporary_) homeless_.push_back(value);
      }
    }
    allocation_.vector_registers = file_of(Bank::kVector).used();
    allocation_.predicates = file_of(Bank::kPredicate).used();
    allocation_.uniform_registers = file_of(Bank::kUniform).used();
    return complete;
  }

  Function& function_;
  unsigned first_, limit_;
  ValueId first_temporary_;
  std::vector<Run> runs_;
  std::vector<Ranges> ranges_;
  std::vector<Bank> banks_;
  Allocation allocation_;
  std::vector<ValueId> homeless_;
};

}  // namespace

std::optional<Allocation> allocate_registers(Function& function, unsigned first, unsigned limit) {
  // The values made from here on live for one instruction, so spilling them would gain nothing.
  const auto first_temporary = static_cast<ValueId>(function.values.size());
  std::vector<ValueId> spilled = live_across_calls(function);
  while (true) {
    if (!spilled.empty()) Spiller(function, spilled).rewrite();
    Attempt attempt(function, first, limit, first_temporary);
    if (attempt.assign_in_program_order() || attempt.assign_by_worth()) return attempt.finish();
    spilled = attempt.homeless();
    if (spilled.empty()) return std::nullopt;
  }
}

}  // namespace heddle::isa::ir
