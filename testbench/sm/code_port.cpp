#include "testbench/sm/code_port.h"

#include <algorithm>

#include "isa/machine/address_map.h"
#include "tlm/sm/lsu/constant_cache.h"

namespace heddle::testbench::sm {

using model::PortUse;

void CodePort::start_launch() {
  forget_fills();
  if (sm_.share().first_code_line == 0) source_.admit(*sm_.run);
  sm_.share().fetched_at = sm_.now + sm_.config.cold_start_latency;
}

void CodePort::step() {
  serve_code();
  serve_constants();
  serve_tables();
}

CodePort::Word CodePort::word_at(uint32_t pc) const {
  const isa::Program& program = sm_.program();
  if (pc >= program.code.size()) return {{~0U, ~0U, ~0U, ~0U}};
  Word word{isa::encode(program, pc)};
  for (unsigned index = 0; index < program.code[pc].src.size(); ++index) {
    const isa::Operand& source = program.code[pc].src[index];
    for (unsigned part = 0; source.kind == isa::Operand::Kind::kConstant && part < source.words; ++part)
      word.constants.at(2 * index + part) = sm_.grid().value_of(program.constants[source.index + part]);
  }
  return word;
}

// A miss shows in the cycle after the cache has chosen it, like one of constants.
void CodePort::take_miss() {
  if (!code_miss_.any() || code_due_ != kNever) return;
  const auto line = static_cast<uint32_t>(code_line_.get());
  observer_({sm_.now, PortUse::Port::kCodeLine, 0, line});
  static_cast<void>(sm_.instruction(uint64_t{line} * kLineInstructions));
  code_due_ = source_.request(*sm_.run, line, sm_.now - 1);
  for (unsigned place = 0; place < kLineInstructions; ++place) line_[place] = word_at(line * kLineInstructions + place);
}

void CodePort::serve_code() {
  const bool sends = code_due_ - sm_.now < kLineInstructions;
  code_valid_.set(sends);
  if (!sends) return;
  const Word& word = line_[kLineInstructions - 1 - (code_due_ - sm_.now)];
  std::ranges::copy(word.instruction, code_.words());
  std::ranges::copy(word.constants, code_constants_.words());
  if (code_due_ == sm_.now) code_due_ = kNever;
}

void CodePort::serve_constants() {
  constant_valid_.set(0);
  if (!constant_miss_.any()) return;
  const auto line = static_cast<uint32_t>(constant_line_.get());
  const bool of_parameters = (line & PortUse::kParameters) != 0;
  const uint32_t address = (line & ~PortUse::kParameters) * 4 * kConstantLineWords;
  if (constant_due_ == kNever) {
    observer_({sm_.now, PortUse::Port::kConstantLine, 0, line});
    constant_due_ = model::ConstantCache::fill_arrival(
        *sm_.run, sm_.site.number, of_parameters ? std::nullopt : std::optional(address), sm_.now - 1,
        model::subtract_to(0, sm_.config.constant_miss_latency, sm_.config.constant_latency));
  }
  if (constant_due_ > sm_.now) return;
  const auto kind = of_parameters ? isa::Constant::Kind::kParameter : isa::Constant::Kind::kConstantBank;
  for (unsigned word = 0; word < kConstantLineWords; ++word)
    constant_.set(word, sm_.grid().value_of({kind, address + 4 * word}));
  constant_valid_.set(1);
  constant_due_ = kNever;
}

void CodePort::serve_tables() {
  entry_valid_.set(std::exchange(asked_tables_, table_valid_.get()));
  for (const unsigned scheduler : model::Members(asked_tables_)) {
    const auto address = static_cast<uint32_t>(table_address_.get(scheduler));
    observer_({sm_.now, PortUse::Port::kTableEntry, scheduler, address});
    entry_.set(scheduler, table_entry(address));
  }
}

uint32_t CodePort::table_entry(uint32_t address) const {
  constexpr uint32_t kNoTarget = 0xff'ffff;
  const isa::Program& program = sm_.program();
  const uint32_t place = address & ~PortUse::kFunction;
  if (address == place) return place < program.jump_tables.size() ? program.jump_tables[place] : kNoTarget;
  const auto function =
      std::ranges::find(program.functions, isa::kFunctionWindow + place, &isa::FunctionEntry::address);
  return function != program.functions.end() ? static_cast<uint32_t>(function->pc) : kNoTarget;
}

}  // namespace heddle::testbench::sm
