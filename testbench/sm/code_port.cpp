#include "testbench/sm/code_port.h"

#include <algorithm>

#include "configs/derived.h"
#include "isa/machine/address_map.h"
#include "isa/machine/encoding.h"

namespace heddle::testbench::sm {
namespace {

constexpr unsigned kSpaceShift = 22;  // In a word's address.
/// As in heddle_sm_pkg.
enum ConstantSpace : uint8_t { kConstants, kJumpTables, kParameters, kFunctions };
/// Long enough for a warp that missed to have another turn, before a second miss can take the line away.
constexpr Cycle kLeastFill = 6;
// What the RTL itself takes of a miss.
constexpr unsigned kAroundCode = 7, kAroundConstant = 5;

}  // namespace

void CodePort::step() {
  const auto serve = [&](const Port& miss, const Port& valid, Cycle& due, auto arrival, auto send) {
    if (miss.get() != 0 && due == kNever) due = std::max(arrival(), sm_.now + kLeastFill);
    valid.set(due <= sm_.now);
    if (due > sm_.now) return;
    send();
    due = kNever;
  };
  serve(
      code_miss_, code_valid_, code_due_, [&] { return code_arrival(code_line_.get()); },
      [&] { send_code(code_line_.get()); });
  serve(
      constant_miss_, constant_valid_, constant_due_, [&] { return constant_arrival(constant_line_.get()); },
      [&] {
        for (unsigned word = 0; word < kConstantLineWords; ++word)
          constant_.set(word, constant_at(constant_line_.get() * kConstantLineWords + word));
      });
}

Cycle CodePort::code_arrival(uint64_t line) {
  const Config& config = sm_.config;
  const bool follows = line == std::exchange(last_line_, line) + 1;
  model::KernelRun::Share& share = sm_.share();
  if (!seen_lines_.insert(line).second) {
    ++share.counters.instruction_cache_misses;
    return follows ? sm_.now : sm_.now + config.instruction_level2_latency;
  }
  share.fetched = std::max(share.fetched, static_cast<uint32_t>((line + 1) * kLineInstructions));
  const Cycle piece = Cycle{kLineInstructions} * config.fetch_interval;
  const Cycle warm_at = launched_at_ + model::subtract_to(0, config.cold_start_latency, kAroundCode);
  return seen_lines_.size() == 1 ? warm_at : warm_at + piece * seen_lines_.size();
}

void CodePort::send_code(uint64_t line) {
  constexpr isa::InstructionWord kIllegal{~0U, ~0U, ~0U, ~0U};
  for (unsigned place = 0; place < kLineInstructions; ++place) {
    const auto pc = static_cast<uint32_t>(line * kLineInstructions + place);
    const isa::InstructionWord word = pc < sm_.program().code.size() ? isa::encode(sm_.program(), pc) : kIllegal;
    std::ranges::copy(word, code_.words() + place * word.size());
  }
}

Cycle CodePort::constant_arrival(uint64_t line) {
  const uint64_t word = line * kConstantLineWords;
  if (word >> kSpaceShift != kConstants) return sm_.now;
  return sm_.share().constants.fetch(static_cast<uint32_t>(4 * word), sm_.now, sm_.run->constant_latency) +
         model::subtract_to(0, sm_.config.constant_miss_latency, sm_.config.constant_latency + kAroundConstant);
}

uint32_t CodePort::constant_at(uint64_t word) const {
  const isa::Program& program = sm_.program();
  const auto place = static_cast<uint32_t>(word & model::low_bits(kSpaceShift));
  switch (word >> kSpaceShift) {
    case kConstants:
      return sm_.grid().value_of({isa::Constant::Kind::kConstantBank, 4 * place});
    case kParameters:
      return sm_.grid().value_of({isa::Constant::Kind::kParameter, 4 * place});
    case kJumpTables:
      return place < program.jump_tables.size() ? program.jump_tables[place] : ~0U;
    default:
      const auto function =
          std::ranges::find(program.functions, isa::kFunctionWindow + place, &isa::FunctionEntry::address);
      return function != program.functions.end() ? static_cast<uint32_t>(function->pc) : ~0U;
  }
}

}  // namespace heddle::testbench::sm
