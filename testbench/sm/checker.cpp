#include "testbench/sm/checker.h"

#include <fmt/core.h>

#include <algorithm>

#include "isa/exec/handlers/addresses.h"
#include "isa/exec/handlers/texture.h"
#include "isa/machine/types.h"
#include "testbench/sm/comparison.h"

namespace heddle::testbench::sm {
namespace {

isa::Operand register_numbered(uint64_t number) {
  return {static_cast<uint16_t>(number), isa::Operand::Kind::kRegister, 1};
}

bool is_load(isa::Opcode opcode) { return opcode == isa::Opcode::kLoad || opcode == isa::Opcode::kLoadMatrix; }

/// What it gives is not the program's to say.
bool is_trusted(const isa::Instruction& instruction) {
  const auto name = instruction.mode_as<isa::SpecialRegister>();
  return instruction.opcode == isa::Opcode::kService ||
         (instruction.opcode == isa::Opcode::kSpecial &&
          (name == isa::SpecialRegister::kClock || name == isa::SpecialRegister::kGlobalTimer));
}

}  // namespace

Checker::Checker(const Trace& trace, Observer observer)
    : trace_(trace),
      sm_(trace.sm),
      observer_(std::move(observer)),
      slots_(sm_.slots.size()),
      awaited_(trace.warps),
      registers_(size_t{trace.schedulers} * rows_of(sm_.config)),
      predicates_(trace.warps),
      shared_(sm_.config.shared_bytes) {}

isa::Warp& Checker::reference(unsigned warp) {
  return slots_[warp / sm_.layout.warps].block.warp(sm_.warp(warp).index());
}

isa::Row& Checker::left_in(unsigned warp, unsigned row) {
  return registers_[warp % trace_.schedulers * rows_of(sm_.config) + warp / trace_.schedulers * sm_.layout.registers +
                    row];
}

void Checker::start_launch() {
  given_.clear();
  accesses_.clear();
  writes_.clear();
  operands_.clear();
  local_.assign(size_t{sm_.layout.blocks} * sm_.layout.warps, {});
}

void Checker::start_block(unsigned slot) {
  const Layout& layout = sm_.layout;
  slots_[slot].block.start(sm_.grid(), sm_.slots[slot].index, sm_.site_of(slot));
  slots_[slot].barriers.reset(layout.warps);
  for (unsigned number = slot * layout.warps; number < (slot + 1) * layout.warps; ++number) {
    isa::Warp& warp = reference(number);
    awaited_[number].assign(sm_.run->timing.scoreboard_entries, {});
    for (unsigned row = 0; row < layout.registers; ++row)
      warp.write(register_numbered(row), 0, left_in(number, row), isa::kAllLanes);
    for (unsigned predicate = 1; predicate < kPredicates; ++predicate)
      warp.predicate(predicate) = predicates_[number][predicate];
    local_[number].resize(model::divide_up(sm_.grid().local_bytes(), 4));
    std::ranges::copy(local_[number], warp.local_memory());
  }
  std::copy_n(shared_.data() + size_t{slot} * layout.shared_bytes, sm_.grid().shared_bytes(),
              slots_[slot].block.warp(0).shared_memory());
}

void Checker::end_block(unsigned slot) {
  for (unsigned number = slot * sm_.layout.warps; number < (slot + 1) * sm_.layout.warps; ++number)
    std::copy_n(reference(number).local_memory(), local_[number].size(), local_[number].begin());
  std::copy_n(slots_[slot].block.warp(0).shared_memory(), sm_.grid().shared_bytes(),
              shared_.data() + size_t{slot} * sm_.layout.shared_bytes);
}

void Checker::step() {
  for (unsigned writer = 0; writer < trace_.writers; ++writer) compare_write(writer);
  if (trace_.has_access()) compare_access(trace_.access());
  writes_.step();
  operands_.step();
  for (const unsigned scheduler : trace_.issuers()) {
    Issued issued = trace_.issued(scheduler);
    dispatch(issued);
    if (issued.count == 1) continue;
    issued.instruction = &sm_.instruction(issued.instruction->pc + 1);
    dispatch(issued);
  }
  for (const unsigned warp : model::Members(trace_.retired.get())) {
    Comparison{sm_, warp, reference(warp).pc()}("whether the warp has exited",
                                                reference(warp).state() == isa::WarpState::kExited, 1);
    require_written(warp, {0, static_cast<uint16_t>(awaited_[warp].size())}, "its warp retired");
  }
}

void Checker::require_written(unsigned warp, model::EntryRun run, const char* event) {
  for (const Awaited& awaited : std::span(awaited_[warp]).subspan(run.first, run.count)) {
    if (awaited.lanes != 0)
      Comparison{sm_, warp, awaited.instruction->pc}(fmt::format("lanes still to be written when {}", event), 0,
                                                     awaited.lanes);
  }
}

void Checker::dispatch(const Issued& issued) {
  const model::InstructionTiming& timing = *issued.instruction;
  const isa::Opcode opcode = timing.instruction->opcode;
  isa::Warp& warp = reference(issued.warp);
  const Comparison same{sm_, issued.warp, timing.pc};
  same("whether the warp may go on", warp.state() == isa::WarpState::kReady, 1);
  same("its address", warp.pc(), timing.pc);
  same("its lanes", warp.active_lanes(), issued.lanes);
  for (const model::EntryRun run : timing.reads) require_written(issued.warp, run, "another instruction read them");
  for (const model::EntryRun run : timing.writes) require_written(issued.warp, run, "another instruction wrote them");
  operands_.add(issued.warp, timing, warp);

  Awaited awaited{warp.guarded_lanes(*timing.op), &timing, nullptr, is_trusted(*timing.instruction)};
  if (is_load(opcode) || opcode == isa::Opcode::kStore || opcode == isa::Opcode::kAtomic ||
      opcode == isa::Opcode::kTexture) {
    awaited.access = accesses_.emplace_back(begin_access(issued));
  } else if (awaited.trusted) {
    warp.skip();
  } else {
    warp.execute(*timing.op);
  }
  for (const model::EntryRun run : timing.writes)
    std::fill_n(awaited_[issued.warp].begin() + run.first, run.count, awaited);
  pass_barriers(issued.warp);
}

std::shared_ptr<const Checker::Expected> Checker::begin_access(const Issued& issued) {
  const isa::Op& op = *issued.instruction->op;
  const isa::Instruction& instruction = *op.instruction;
  isa::Warp& warp = reference(issued.warp);
  auto expected = std::make_shared<Expected>(
      Expected{{issued.warp, issued.instruction->pc, warp.guarded_lanes(op)}, next_access_++});
  if (instruction.opcode == isa::Opcode::kTexture) {
    for (const unsigned lane : model::Members(expected->lanes))
      expected->addresses[lane] = isa::first_texel_address(warp, op, lane);
    warp.execute(op);
    return expected;
  }
  if (instruction.opcode == isa::Opcode::kLoadMatrix) expected->lanes &= model::low_bits(8 * op.words);
  for (const unsigned lane : model::Members(expected->lanes))
    expected->addresses[lane] = isa::lane_address(warp, op, lane);
  expected->words = is_load(instruction.opcode) ? 0 : data_words(op);
  for (const unsigned word : model::Members(expected->words)) {
    expected->data[word] =
        is_compare_and_swap(instruction) ? warp.source(op, 2 - word / 2)[word % 2] : warp.source(op, 1)[word];
  }

  isa::Transfer transfer;
  warp.issue(op, transfer.access);
  warp.capture(op, transfer);
  expected->global = transfer.access.global;
  return expected;
}

void Checker::pass_barriers(unsigned warp) {
  const isa::Warp& state = reference(warp);
  if (state.state() == isa::WarpState::kReady) return;
  Slot& slot = slots_[warp / sm_.layout.warps];
  const isa::BarrierRelease release = state.state() == isa::WarpState::kExited
                                          ? slot.barriers.exit()
                                          : slot.barriers.arrive(state.index(), state.arrival());
  for (const unsigned index : model::Members(release.warps)) slot.block.warp(index).leave_barrier(release);
}

void Checker::compare_access(const Access& seen) {
  if (accesses_.empty()) sm_.twin.violation(sm_.now, "an access is made that no instruction has asked for");
  const Expected& expected = *accesses_.front();
  const Comparison same{sm_, expected.warp, expected.pc};
  same("the warp of the next access", expected.warp, seen.warp);
  same("the instruction of the next access", expected.pc, seen.pc);
  same("the lanes of its access", expected.lanes, seen.lanes);
  for (const unsigned lane : model::Members(seen.lanes)) {
    same("the address", expected.addresses[lane], seen.addresses[lane], lane);
    for (const unsigned word : model::Members(expected.words))
      same("the data", expected.data[word][lane], seen.data[word][lane], lane);
  }
  if (expected.words != 0 && expected.global != 0) {
    for (const unsigned lane : model::Members(expected.global))
      given_.note_store(seen.addresses[lane], expected.number);
    writes_.add({expected.warp, expected.pc, expected.global, expected.addresses, expected.data});
  }
  accesses_.pop_front();
}

const Checker::Awaited& Checker::claim(unsigned warp, uint64_t entry, isa::LaneMask lanes) {
  static_cast<void>(sm_.warp(warp));
  if (entry >= awaited_[warp].size() || awaited_[warp][entry].instruction == nullptr)
    sm_.twin.violation(sm_.now, fmt::format("warp {} gets a result that no instruction has", warp));
  Awaited& awaited = awaited_[warp][entry];
  Comparison{sm_, warp, awaited.instruction->pc}("the lanes that it writes", lanes & awaited.lanes, lanes);
  awaited.lanes &= ~lanes;
  return awaited;
}

uint32_t Checker::expected_load(const Awaited& awaited, unsigned word, unsigned lane, uint32_t seen) const {
  const isa::Op& op = *awaited.instruction->op;
  const unsigned bytes = std::min<unsigned>(op.bytes, 4);
  std::vector<uint32_t> values =
      given_.values(awaited.access->addresses[lane] + uint64_t{4} * word, bytes, awaited.access->number);
  const uint32_t sign = isa::is_signed(op.instruction->type) ? 1U << (8 * bytes - 1) : 0;
  for (uint32_t& value : values) value = (value ^ sign) - sign;
  if (values.empty()) {
    sm_.twin.violation(sm_.now,
                       fmt::format("lane {} has loaded what memory has not given since the SM last stored there", lane),
                       describe(sm_.warp(awaited.access->warp), awaited.access->pc));
  }
  return std::ranges::find(values, seen) != values.end() ? seen : values.front();
}

void Checker::compare_write(unsigned writer) {
  const auto lanes = static_cast<isa::LaneMask>(trace_.write_lanes.get(writer));
  if (lanes == 0) return;
  const Destination destination(trace_.write_destination.get(writer));
  const unsigned warp = destination.warp;
  // The lanes have two rows, and the result bus four.
  const unsigned first_row = writer / 2 * 6 + writer % 2 * 2;
  if (destination.words > (writer % 2 == 0 ? 2 : 4)) sm_.twin.violation(sm_.now, "a write has too many words");
  for (unsigned word = 0; word < destination.words; ++word) {
    compare_register(warp, destination.address + word - warp / trace_.schedulers * sm_.layout.registers, lanes,
                     row_of(trace_.write_rows, first_row + word));
  }
  for (unsigned index = 0; index < destination.predicates.size(); ++index) {
    if (destination.predicates[index] != 0)
      compare_predicate(warp, destination.predicates[index], lanes,
                        trace_.write_truths.word(2 * writer + index) & lanes);
  }
}

void Checker::compare_register(unsigned warp, unsigned row, isa::LaneMask lanes, const isa::Row& seen) {
  const Awaited& awaited = claim(warp, uint64_t{sm_.program().predicates} + row, lanes);
  const isa::Row& computed = reference(warp).read(register_numbered(row));
  const isa::LaneMask loaded = awaited.access ? awaited.access->global : 0;
  const unsigned word = row - awaited.instruction->instruction->dst[0].index;
  for (const unsigned lane : model::Members(lanes)) {
    left_in(warp, row)[lane] = seen[lane];
    const uint32_t expected = awaited.trusted              ? seen[lane]
                              : (loaded >> lane & 1U) != 0 ? expected_load(awaited, word, lane, seen[lane])
                                                           : computed[lane];
    if (expected != seen[lane])
      Comparison{sm_, warp, awaited.instruction->pc}(fmt::format("r{}", row), expected, seen[lane], lane);
  }
  reference(warp).write(register_numbered(row), 0, seen, lanes);
  if (const isa::LaneMask unknown = awaited.trusted ? lanes : loaded & lanes) observer_(warp, row, seen, unknown);
}

void Checker::compare_predicate(unsigned warp, unsigned number, isa::LaneMask lanes, isa::LaneMask seen) {
  const Awaited& awaited = claim(warp, number < sm_.program().predicates ? number : kNever, lanes);
  const isa::LaneMask expected = reference(warp).predicate(number) & lanes;
  if (expected != seen)
    Comparison{sm_, warp, awaited.instruction->pc}(fmt::format("the lanes for which p{} holds", number), expected,
                                                   seen);
  predicates_[warp][number] = (predicates_[warp][number] & ~lanes) | seen;
}

}  // namespace heddle::testbench::sm
