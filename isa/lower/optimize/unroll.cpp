// A loop whose trip count is known is unrolled in full if that stays small. Any other counted loop gets, as in ptxas,
// a loop of four rounds at a time, then two rounds if they are due, and then the original loop for what is left.
#include <algorithm>
#include <unordered_map>
#include <utility>

#include "isa/lower/ir/cfg.h"
#include "isa/lower/ir/ssa.h"
#include "isa/lower/optimize/fold.h"
#include "isa/lower/optimize/passes.h"

namespace heddle::isa::ir {
namespace {

/// Measured on ptxas 13. It goes further where there are global loads to overlap, or the trip count is constant.
constexpr size_t kMaxBody = 22;
constexpr size_t kMaxLongBody = 50;
constexpr size_t kMaxFullyUnrolled = 512;
constexpr size_t kMaxGrowth = 20'000;  ///< Of one function.

/// An innermost loop that is left only at its end, when `counter + step` no longer passes `test` against `bound`.
struct CountedLoop {
  const Loop* loop = nullptr;
  BlockId preheader = kNone, latch = kNone, exit = kNone;
  size_t size = 0;
  size_t counter = 0;  ///< Among the header's phis.
  int32_t step = 0;
  Form test;
  Word bound;
  std::vector<ValueId> escaping;  ///< Made in it and read after it.
};

Comparison mirror_of(Comparison test) {
  using enum Comparison;
  return std::array{kEq, kNe, kGt, kGe, kLt, kLe}.at(mode_of(test));
}

bool find_counter(const Function& function, const Definitions& definitions, CountedLoop& counted) {
  const Block& latch = function.blocks[counted.latch];
  const Inst* test = definitions.of(latch.terminator().guard, Opcode::kSetp);
  if (test == nullptr || !is_integer(test->source_type) || bits_of(test->source_type) != 32 ||
      test->combine != Combine::kNone)
    return false;
  auto condition = static_cast<Comparison>(test->mode);
  if (latch.terminator().guard.negate != (latch.successors[0] == counted.exit))
    condition = negation_of(condition, test->source_type);
  const std::vector<Phi>& phis = function.blocks[counted.loop->header].phis;
  for (size_t side = 0; side < 2; ++side, condition = mirror_of(condition)) {
    const Inst* next = definitions.of(test->src[side], Opcode::kAdd);
    counted.bound = test->src[1 - side][0];
    if (next == nullptr || next->type != Type::kU32 || !is_plain_arithmetic(*next) || !next->src[1].bits() ||
        Loops::contains(*counted.loop, definitions.block_of(counted.bound))) {
      continue;
    }
    const auto phi =
        std::ranges::find_if(phis, [&](const Phi& each) { return Word::value(each.result) == next->src[0][0]; });
    if (phi == phis.end() || phi->input_from(counted.latch) != next->dst[0][0]) continue;
    counted.counter = static_cast<size_t>(phi - phis.begin());
    counted.step = static_cast<int32_t>(next->src[1][0].id);
    const bool is_unsigned = condition != Comparison::kNe && !is_signed(test->source_type);
    counted.test = comparison(condition, is_unsigned ? Type::kU32 : Type::kS32);
    const bool rises = condition == Comparison::kLt || condition == Comparison::kLe;
    const bool approaches =
        condition == Comparison::kNe || (condition != Comparison::kEq && rises == (counted.step > 0));
    return approaches && counted.step != 0 && counted.step > -(1 << 24) && counted.step < (1 << 24);
  }
  return false;
}

std::optional<CountedLoop> recognise(const Function& function, const Definitions& definitions, const Loop& loop) {
  const Block& header = function.blocks[loop.header];
  CountedLoop counted;
  counted.loop = &loop;
  counted.preheader = Loops::preheader(function, loop);
  counted.latch = header.predecessors.back();
  if (header.no_unroll || header.predecessors.size() != 2) return std::nullopt;
  bool loads_global = false;
  bool has_barrier = false;
  bool exchanges = false;
  for (const BlockId block : loop.blocks) {
    for (const BlockId next : function.blocks[block].successors) {
      const bool leaves = !Loops::contains(loop, next);
      if ((leaves || next <= block) && block != counted.latch) return std::nullopt;
      if (leaves) counted.exit = next;
      if (next <= block && !leaves && next != loop.header) return std::nullopt;
    }
    for (const Inst& inst : function.blocks[block].code) {
      if (inst.opcode >= Opcode::kBranchTable && inst.opcode != Opcode::kBarrier) return std::nullopt;
      loads_global |= inst.opcode == Opcode::kTexture || (inst.opcode == Opcode::kLoad && inst.space <= Space::kGlobal);
      if (is_collective(inst)) (inst.opcode == Opcode::kBarrier ? has_barrier : exchanges) = true;
      const bool is_long = inst.opcode == Opcode::kDiv || inst.opcode == Opcode::kRem ||
                           ((inst.opcode == Opcode::kSqrt || inst.opcode == Opcode::kRcp) && !inst.has(kApprox));
      counted.size += is_long && !inst.has(kApprox | kFull) ? 16 : 1;
    }
  }
  if (counted.exit == kNone || !find_counter(function, definitions, counted)) return std::nullopt;
  const bool is_constant =
      counted.bound.is_literal() && header.phis[counted.counter].input_from(counted.preheader).is_literal();
  if (counted.size > (loads_global || is_constant ? kMaxLongBody : kMaxBody)) return std::nullopt;
  // Lanes with different trip counts would run different copies of an instruction in which they must meet.
  const bool starts_alike = !header.phis[counted.counter].input_from(counted.preheader).is_value();
  if ((has_barrier && !starts_alike) || (exchanges && (!starts_alike || counted.bound.is_value()))) return std::nullopt;
  return counted;
}

/// Nothing if it is unknown or more than `most`.
std::optional<unsigned> trip_count(const CountedLoop& counted, Word start, size_t most) {
  if (!start.is_literal() || !counted.bound.is_literal()) return std::nullopt;
  for (unsigned trips = 1; trips <= most; ++trips) {
    const uint32_t counter = start.id + trips * static_cast<uint32_t>(counted.step);
    if (!holds(counted.test, counter, counted.bound.id)) return trips;
  }
  return std::nullopt;
}

class Unroller {
 public:
  Unroller(Function& function, const CountedLoop& counted)
      : function_(function), counted_(counted), header_(counted.loop->header), block_(counted.preheader) {
    origin_ = function.blocks[counted.latch].terminator().origin;
    for (const Phi& phi : function.blocks[header_].phis) {
      state_.push_back(phi.input_from(counted.preheader));
      sources_.push_back(phi.input_from(counted.latch));
    }
    for (const ValueId value : counted.escaping) {
      if (std::ranges::count(sources_, Word::value(value)) != 0) continue;
      sources_.push_back(Word::value(value));
      state_.push_back(function.values[value] == Bank::kPredicate ? Word::truth(false) : kZero);
    }
  }

  /// Records in `after` what stands for each escaping value from now on.
  void run(std::unordered_map<ValueId, Word>& after) {
    const Word start = counter();
    function_.blocks[block_].code.pop_back();
    if (const auto trips = trip_count(counted_, start, kMaxFullyUnrolled / counted_.size)) {
      for (unsigned trip = 0; trip < *trips; ++trip) append_round();
    } else {
      append_rounds_while_due(4, true);
      append_rounds_while_due(2, false);
      append_original(start);
    }
    finish({counted_.exit});
    function_.blocks[counted_.exit].redirect_phis(counted_.latch, block_);
    for (const ValueId value : counted_.escaping) {
      after[value] = state_[static_cast<size_t>(std::ranges::find(sources_, Word::value(value)) - sources_.begin())];
    }
  }

 private:
  [[nodiscard]] Word counter() const { return state_[counted_.counter]; }
  Builder build() { return {function_, function_.blocks[block_].code, function_.blocks[block_].code.end(), origin_}; }
  BlockId new_block() { return function_.new_block(function_.blocks[header_].position); }

  void finish(std::vector<BlockId> successors, const Operand& guard = {}) {
    build().emit({Opcode::kBranch}, {}, {}).guard = guard;
    function_.blocks[block_].successors = std::move(successors);
  }

  /// Goes on in `block`, where the current state meets that of another way in.
  void enter_merging(BlockId block, BlockId other, const std::vector<Word>& other_state) {
    for (size_t index = 0; index < state_.size(); ++index) {
      const Word merged = function_.new_value(function_.is_predicate(state_[index]) ? Bank::kPredicate : Bank::kVector);
      function_.blocks[block].phis.push_back({merged.id, {{block_, state_[index]}, {other, other_state[index]}}});
      state_[index] = merged;
    }
    block_ = block;
  }

  /// Copies the body once, without its final branch.
  void append_round() {
    std::unordered_map<ValueId, Word> copies;
    const auto read = [&](Word& word) {
      if (const auto copy = copies.find(word.id); word.is_value() && copy != copies.end()) word = copy->second;
    };
    const auto write = [&](Word& word) { word = copies[word.id] = function_.new_value(function_.values[word.id]); };
    const std::vector<BlockId>& body = counted_.loop->blocks;
    std::unordered_map<BlockId, BlockId> blocks;
    for (const BlockId block : body) blocks[block] = block == header_ ? block_ : new_block();
    for (size_t index = 0; index < function_.blocks[header_].phis.size(); ++index) {
      copies[function_.blocks[header_].phis[index].result] = state_[index];
    }
    for (const BlockId block : body) {
      const Block& original = function_.blocks[block];
      Block& copy = function_.blocks[blocks[block]];
      for (Phi phi : block == header_ ? std::vector<Phi>{} : original.phis) {
        for (Phi::Input& input : phi.inputs) {
          input.from = blocks[input.from];
          read(input.word);
        }
        Word result = Word::value(phi.result);
        write(result);
        copy.phis.push_back({result.id, std::move(phi.inputs)});
      }
      for (const Inst& inst : original.code) {
        for_each_use(copy.code.emplace_back(inst), read);
        for_each_definition(copy.code.back(), write);
      }
      copy.successors.clear();
      for (const BlockId next : original.successors) copy.successors.push_back(blocks[next]);
    }
    block_ = blocks[counted_.latch];
    function_.blocks[block_].code.pop_back();
    state_ = sources_;
    std::ranges::for_each(state_, read);
  }

  /// Whether `rounds` more rounds are sure to run: the counter stays short of the bound through all of them.
  Word test_due(unsigned rounds) {
    const bool rises = counted_.step > 0;
    const Type type = counted_.test.source_type;
    const bool is_inclusive = counted_.test.is(Comparison::kLe) || counted_.test.is(Comparison::kGe);
    const uint32_t reach = (rounds - 1) * static_cast<uint32_t>(counted_.step) - (!is_inclusive ? 0U
                                                                                  : rises       ? 1U
                                                                                                : ~0U);
    const uint32_t extreme = (is_signed(type) ? 1U << 31 : 0) - (rises ? 0 : 1);
    // Clamped so that the limit cannot wrap round.
    const Operand bound =
        build().compute(rises ? Opcode::kMax : Opcode::kMin, type, {counted_.bound, Word::literal(extreme + reach)});
    const Operand limit = build().compute(Opcode::kAdd, Type::kU32, {bound, Word::literal(0 - reach)});
    return build().test(comparison(rises ? Comparison::kLt : Comparison::kGt, type), {counter(), limit});
  }

  void append_rounds_while_due(unsigned rounds, bool repeats) {
    const BlockId before = block_;
    const std::vector<Word> state_before = state_;
    const BlockId body = new_block();
    const BlockId after = new_block();
    finish({body, after}, test_due(rounds));
    if (repeats) {
      enter_merging(body, before, state_before);  // The second input of each phi is a placeholder.
    } else {
      block_ = body;
    }
    for (unsigned round = 0; round < rounds; ++round) append_round();
    if (repeats) {
      finish({body, after}, test_due(rounds));
      for (size_t index = 0; index < state_.size(); ++index)
        function_.blocks[body].phis[index].inputs[1] = {block_, state_[index]};
    } else {
      finish({after});
    }
    enter_merging(after, before, state_before);
  }

  /// The original loop runs if its test passes, or if no round has run yet: it tests only at its end.
  void append_original(Word start) {
    const BlockId after = new_block();
    function_.blocks[after].position = function_.blocks[counted_.latch].position + 1;
    Form test = counted_.test;
    test.combine = Combine::kOr;
    const Word is_first = build().test(comparison(Comparison::kEq, Type::kU32), {counter(), start});
    finish({header_, after}, build().test(test, {counter(), counted_.bound, is_first}));
    std::vector<Phi>& phis = function_.blocks[header_].phis;
    for (size_t index = 0; index < phis.size(); ++index) {
      *std::ranges::find(phis[index].inputs, counted_.preheader, &Phi::Input::from) = {block_, state_[index]};
    }
    std::ranges::replace(function_.blocks[counted_.latch].successors, counted_.exit, after);
    enter_merging(after, counted_.latch, sources_);
  }

  Function& function_;
  const CountedLoop& counted_;
  BlockId header_;
  BlockId block_;  ///< Where code goes. It has no terminator yet.
  Origin origin_;
  /// What a round hands to the next, and to the code after the loop: first the header's phis, then the other escaping
  /// values. `sources_` is where a round of the original loop leaves each.
  std::vector<Word> state_, sources_;
};

/// Calls `visit` with every word that is read, and the block whose phi or instruction reads it.
void for_each_read(Function& function, const auto& visit) {
  for (BlockId block = 0; block < function.blocks.size(); ++block) {
    for (Phi& phi : function.blocks[block].phis) {
      for (Phi::Input& input : phi.inputs) visit(input.word, block);
    }
    for (Inst& inst : function.blocks[block].code) for_each_use(inst, [&](Word& word) { visit(word, block); });
  }
}

}  // namespace

void unroll_loops(Function& function) {
  add_preheaders(function);
  const Loops loops(function);
  if (loops.all().empty()) return;
  const Definitions definitions(function);
  std::vector<CountedLoop> chosen;
  std::vector<uint32_t> chosen_at(function.blocks.size(), kNone);
  size_t growth = 0;
  for (const Loop& loop : loops.all()) {
    auto counted = recognise(function, definitions, loop);
    if (!counted || growth > kMaxGrowth) continue;
    const Word start = function.blocks[loop.header].phis[counted->counter].input_from(counted->preheader);
    growth += counted->size * trip_count(*counted, start, kMaxFullyUnrolled / counted->size).value_or(6);
    for (const BlockId block : loop.blocks) chosen_at[block] = static_cast<uint32_t>(chosen.size());
    chosen.push_back(std::move(*counted));
  }
  if (chosen.empty()) return;

  // A read outside a value's loop gets a stand-in, which is settled once the loop has been unrolled.
  std::unordered_map<ValueId, Word> stand_ins;
  for_each_read(function, [&](Word& word, BlockId reader) {
    const BlockId home = definitions.block_of(word);
    if (home == kNone || chosen_at[home] == kNone || chosen_at[home] == chosen_at[reader]) return;
    const auto [stand_in, is_new] = stand_ins.emplace(word.id, Word{});
    if (is_new) {
      stand_in->second = function.new_value(function.values[word.id]);
      chosen[chosen_at[home]].escaping.push_back(word.id);
    }
    word = stand_in->second;
  });
  std::unordered_map<ValueId, Word> after;
  for (CountedLoop& counted : chosen) {
    if (counted.bound.is_value() && stand_ins.contains(counted.bound.id)) counted.bound = stand_ins[counted.bound.id];
    Unroller(function, counted).run(after);
  }
  Substitution substitution;
  for (const auto& [value, stand_in] : stand_ins) substitution.set(stand_in.id, after[value]);
  substitution.apply(function);
  tidy(function);
}

}  // namespace heddle::isa::ir
