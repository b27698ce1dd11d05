#include "testbench/sm/access_monitor.h"

#include <cstring>

#include "configs/derived.h"
#include "isa/exec/handlers/addresses.h"
#include "isa/machine/types.h"

namespace heddle::testbench::sm {
namespace {

/// That each lane moves.
unsigned bytes_of(const model::InstructionTiming& timing) {
  return timing.instruction->opcode == isa::Opcode::kLoadMatrix ? 16 : timing.op->bytes;
}

bool is_serial(const isa::Instruction& instruction) {
  return instruction.opcode == isa::Opcode::kAtomic && instruction.mode_as<isa::AtomicOp>() != isa::AtomicOp::kExch &&
         (instruction.type == isa::Type::kF32 || isa::bits_of(instruction.type) == 64);
}

}  // namespace

void AccessMonitor::step() {
  if (sm_.run != nullptr && counted_ahead_ == 0) sm_.share().counters.lsu_busy_cycles += trace_.access_busy.get();
  if (trace_.passes_valid.get() != 0) take_passes();
  if (trace_.has_access()) check(trace_.access());
  if (trace_.transaction_valid.get() != 0) count_transaction();
  if (sm_.run == nullptr || !trace_.constant_read.any()) return;
  ++sm_.share().counters.constant_accesses;
  sm_.share().counters.constant_hits += trace_.constant_hit.get();
}

void AccessMonitor::count_ahead() {
  for (const InBanks& access : in_banks_) {
    const bool is_atomic = access.instruction->instruction->opcode == isa::Opcode::kAtomic;
    const Cycle end =
        access.since + Cycle{count_passes(access, std::nullopt)} *
                           (is_atomic ? shared_atomic_pass_cycles(sm_.config) : sm_.config.shared_pass_cycles);
    sm_.share().counters.lsu_busy_cycles += std::max(end + 1, sm_.now) - sm_.now;
  }
  counted_ahead_ += std::exchange(in_banks_, {}).size();
}

void AccessMonitor::check(const Access& seen) {
  const model::InstructionTiming& timing = sm_.instruction(seen.pc);
  const isa::Opcode opcode = timing.instruction->opcode;
  isa::Warp& warp = sm_.warp(seen.warp);
  const unsigned bytes = bytes_of(timing);
  if (bytes == 0)
    sm_.twin.violation(sm_.now, "an access is made that the instruction does not have", describe(warp, seen.pc));
  // The coprocessor has checked a texture's addresses.
  isa::MemoryAccess access{};
  if (opcode == isa::Opcode::kTexture) access.global = seen.lanes;
  for (const unsigned lane : model::Members(seen.lanes & ~access.global))
    isa::locate_lane(warp, *timing.op, lane, timing.instruction->space, seen.addresses[lane], bytes, access);

  if (access.shared != 0) in_banks_.push_back({&timing, &warp, access.offset, access.shared, sm_.now});
  if (access.shared != 0 && is_serial(*timing.instruction)) has_serial_atomic_ = true;
  // A service reads its arguments from the block's own copy of shared and local memory.
  for (const unsigned lane : model::Members(opcode == isa::Opcode::kStore ? access.shared | access.local : 0)) {
    const size_t stride = (access.local & model::bit(lane)) != 0 ? sizeof(isa::Row) : 4;
    for (unsigned word = 0; 4 * word < bytes; ++word)
      std::memcpy(access.host[lane] + stride * word, &seen.data[word][lane], std::min(bytes, 4U));
  }

  model::Counters& counters = sm_.share().counters;
  if (access.local != 0)
    ++(opcode == isa::Opcode::kStore ? counters.local_store_requests : counters.local_load_requests);
  if (access.global == 0) return;
  ++sm_.share().activity[seen.pc].global_requests;
  ++(opcode == isa::Opcode::kAtomic  ? counters.global_atomic_requests
     : opcode == isa::Opcode::kStore ? counters.global_store_requests
                                     : counters.global_load_requests);
}

void AccessMonitor::take_passes() {
  if (counted_ahead_ != 0) {
    --counted_ahead_;
    return;
  }
  if (in_banks_.empty()) sm_.twin.violation(sm_.now, "the banks made passes for no access");
  count_passes(in_banks_.front(), static_cast<unsigned>(trace_.passes.get()));
  in_banks_.pop_front();
}

unsigned AccessMonitor::count_passes(const InBanks& access, std::optional<unsigned> made) {
  const model::InstructionTiming& instruction = *access.instruction;
  model::Passes passes =
      rule_({access.offsets, access.lanes, bytes_of(instruction), instruction.takes_turns}, sm_.config.banks);
  passes.total = made.value_or(passes.total);
  model::KernelRun::Share& share = sm_.share();
  if (passes.conflicts() != 0)
    share.worst_conflict.note({access.offsets, access.lanes, bytes_of(instruction), passes.total, passes.conflicts()},
                              instruction.pc, *access.warp);
  model::Activity& activity = share.activity[instruction.pc];
  ++activity.shared_requests;
  activity.shared_wavefronts += passes.total;
  activity.shared_bank_conflicts += passes.conflicts();
  return passes.total;
}

void AccessMonitor::count_transaction() {
  const auto kind = static_cast<model::AccessKind>(trace_.request_kind.get());
  const model::InstructionTiming& instruction = sm_.instruction(trace_.transaction_pc.get());
  const unsigned sectors = model::count_bits(trace_.request_sectors.get());
  const bool local = is_local(trace_.request_line.get());
  model::Counters& counters = sm_.share().counters;
  counters.l1_sectors += trace_.transaction_cached.any() || (local && sm_.config.l1_bytes != 0) ? sectors : 0;
  counters.l1_hit_sectors += trace_.transaction_hit.any() ? sectors : 0;
  if (local) return;
  sm_.share().activity[instruction.pc].global_sectors += sectors;
  if (kind == model::AccessKind::kAtomic) return;
  const bool reads = kind == model::AccessKind::kRead;
  (reads ? counters.global_load_transactions : counters.global_store_transactions) += trace_.transaction_pieces.get();
  (reads ? counters.global_load_sectors : counters.global_store_sectors) += sectors;
}

}  // namespace heddle::testbench::sm
