#include "testbench/sm/coprocessor.h"

#include <optional>

#include "configs/derived.h"

namespace heddle::testbench::sm {

void Coprocessor::step() {
  room_.set(1);
  if (valid_.get() != 0) execute();
  const bool sends = !results_.empty() && results_.begin()->first <= sm_.now && result_ready_.get() != 0;
  result_valid_.set(sends);
  if (!sends) return;
  const Result& result = results_.begin()->second;
  result_tag_.set(result.tag);
  result_step_.set(result.step);
  result_lanes_.set(result.lanes);
  result_truths_.set(result.truths);
  std::ranges::copy(result.row, result_row_.words());
  results_.erase(results_.begin());
}

void Coprocessor::load_sources(isa::Warp& warp, const isa::Instruction& instruction) const {
  using FirstRows = std::array<std::optional<unsigned>, 4>;
  const FirstRows first_rows = instruction.opcode != isa::Opcode::kMma ? FirstRows{0, 2, 4, 5}
                               : ahead_.get() != 0                     ? FirstRows{std::nullopt, std::nullopt, 0}
                                                                       : FirstRows{0, 4};
  for (unsigned index = 0; index < instruction.src.size(); ++index) {
    const isa::Operand& source = instruction.src[index];
    if (!first_rows[index]) continue;
    if (source.kind == isa::Operand::Kind::kPredicate && source.index != isa::kTruePredicate)
      warp.write_predicate(source, truths_.word(index) ^ (source.negate ? isa::kAllLanes : 0), isa::kAllLanes);
    for (unsigned word = 0; source.kind == isa::Operand::Kind::kRegister && word < source.words; ++word)
      warp.write(source, word, row_of(rows_, *first_rows[index] + word), isa::kAllLanes);
  }
}

void Coprocessor::execute() {
  constexpr unsigned kWarpShift = 39;  // In the tag.
  constexpr unsigned kAround = 9;      // The cycles of its latency that an instruction spends in the SM.
  const model::InstructionTiming& timing = sm_.instruction(pc_.get());
  const isa::Instruction& instruction = *timing.instruction;
  isa::Warp& warp = sm_.warp(tag_.get() >> kWarpShift);
  const auto lanes = static_cast<isa::LaneMask>(lanes_.get());
  load_sources(warp, instruction);
  if (ahead_.get() != 0) return;
  const isa::Path issued = std::exchange(warp.path(), {timing.pc + 1, lanes});
  if (lanes != 0) timing.op->execute(warp, *timing.op, lanes);
  warp.path() = issued;
  ++sm_.twin.statistics().bypassed;

  std::vector<isa::Operand> predicates;
  std::ranges::copy_if(instruction.dst, std::back_inserter(predicates), [](const isa::Operand& result) {
    return result.kind == isa::Operand::Kind::kPredicate && result.index != isa::kTruePredicate;
  });
  const unsigned words = instruction.dst[0].kind == isa::Operand::Kind::kRegister ? instruction.dst[0].words : 0;
  const unsigned latency = instruction.opcode == isa::Opcode::kTexture ? sm_.config.l2_latency : 0;
  for (unsigned step = 0; step < std::max<size_t>(words, predicates.size()); ++step) {
    results_.emplace(
        sm_.now + model::subtract_to(0, latency, kAround),
        Result{tag_.get(), step, lanes, step < predicates.size() ? warp.read_predicate(predicates[step]) : 0,
               step < words ? warp.read(instruction.dst[0], step) : isa::Row{}});
  }
}

}  // namespace heddle::testbench::sm
