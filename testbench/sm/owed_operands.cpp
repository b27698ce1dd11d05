#include "testbench/sm/owed_operands.h"

#include <algorithm>

#include "testbench/sm/comparison.h"

namespace heddle::testbench::sm {

void OwedOperands::clear() {
  for (std::deque<Bypassed>& issued : issued_) issued.clear();
}

void OwedOperands::add(unsigned warp, const model::InstructionTiming& instruction, const isa::Warp& state) {
  constexpr size_t kLongestWait = 128;  // In issues. No instruction stays in a collector for as many cycles.
  std::deque<Bypassed>& issued = issued_[warp % trace_.schedulers];
  if (issued.size() == kLongestWait) issued.pop_front();
  Bypassed& expected = issued.emplace_back();
  expected.instruction = &instruction;
  expected.warp = warp;
  expected.lanes = state.guarded_lanes(*instruction.op);
  for (unsigned index = 0; index < instruction.instruction->src.size(); ++index) {
    const isa::Operand& source = instruction.instruction->src[index];
    if (source.kind == isa::Operand::Kind::kPredicate) expected.truths[index] = state.read_predicate(source);
    for (unsigned word = 0; word < operand_rows(source); ++word)
      expected.rows[expected.first_row(index) + word] = state.read(source, word);
  }
}

void OwedOperands::step() {
  for (const unsigned scheduler : model::Members(trace_.coprocessor_valid.get())) {
    const Bypassed seen = trace_.bypassed(scheduler);
    std::deque<Bypassed>& issued = issued_[scheduler];
    const auto expected = std::ranges::find_if(
        issued, [&](const Bypassed& one) { return one.instruction == seen.instruction && one.warp == seen.warp; });
    if (expected == issued.end())
      sm_.twin.violation(sm_.now, "an instruction leaves for the coprocessor that has not issued");
    compare(*expected, seen);
    issued.erase(issued.begin(), expected + 1);
  }
}

void OwedOperands::compare(const Bypassed& expected, const Bypassed& seen) const {
  const Comparison same{sm_, expected.warp, expected.instruction->pc};
  const isa::InstructionWord word = isa::encode(sm_.program(), expected.instruction->pc);
  for (unsigned part = 0; part < word.size(); ++part) same("coprocessor_word_o", word[part], seen.word[part]);
  same("coprocessor_lanes_o", expected.lanes, seen.lanes);
  const auto& sources = expected.instruction->instruction->src;
  for (unsigned index = 0; index < sources.size(); ++index) {
    if (sources[index].kind == isa::Operand::Kind::kPredicate)
      same("coprocessor_truths_o", expected.truths[index] & seen.lanes, seen.truths[index] & seen.lanes);
    const unsigned first = expected.first_row(index);
    for (unsigned row = first; row < first + operand_rows(sources[index]); ++row) {
      for (const unsigned lane : model::Members(seen.lanes))
        same("coprocessor_rows_o", expected.rows[row][lane], seen.rows[row][lane], lane);
    }
  }
}

}  // namespace heddle::testbench::sm
