#include "testbench/sm/owed_writes.h"

#include <algorithm>

#include "testbench/sm/comparison.h"

namespace heddle::testbench::sm {

void OwedWrites::step() {
  using model::AccessKind;
  const auto kind = static_cast<AccessKind>(trace_.request_kind.get());
  if (!trace_.request_valid.any() || is_local(trace_.request_line.get())) return;
  const auto pc = static_cast<uint32_t>(trace_.transaction_pc.get());
  const bool is_strong = sm_.instruction(pc).instruction->has(isa::kStrong);
  if (is_strong != trace_.request_ordered.any())
    sm_.twin.mismatch(sm_.now, "request_ordered_o", is_strong, !is_strong, isa::locate(sm_.program(), pc));
  const auto lanes = static_cast<isa::LaneMask>(trace_.request_lanes.get());
  if (kind == AccessKind::kRead || lanes == 0) return;  // A strict run can have a line with no active lane.
  if (owed_.empty()) sm_.twin.violation(sm_.now, "a write leaves the SM that no instruction has asked for");
  Access& owed = owed_.front();
  const isa::Op& op = *sm_.instruction(owed.pc).op;
  const Comparison same{sm_, owed.warp, owed.pc};
  const bool is_atomic = op.instruction->opcode == isa::Opcode::kAtomic;
  same("whether its request is an atomic", is_atomic, kind == AccessKind::kAtomic);
  same("request_lanes_o", lanes & owed.lanes, lanes);
  same("the bytes of each lane's request", op.bytes, uint64_t{1} << trace_.request_size.get());
  if (is_atomic) {
    same("request_atomic_op_o", op.instruction->mode, trace_.request_atomic_op.get());
    same("request_atomic_type_o", static_cast<uint64_t>(op.instruction->type), trace_.request_atomic_type.get());
  }
  const uint64_t used_bits = model::low_bits(8 * std::min<unsigned>(op.bytes, 4));
  for (const unsigned lane : model::Members(lanes)) {
    same("the requested address", owed.addresses[lane],
         trace_.request_line.get() * model::kLineBytes + trace_.request_offsets.get(lane), lane);
    for (const unsigned word : model::Members(data_words(op)))
      same("request_data_o", owed.data[word][lane] & used_bits, trace_.request_data.word(32 * word + lane) & used_bits,
           lane);
  }
  owed.lanes &= ~lanes;
  if (owed.lanes == 0) owed_.pop_front();
}

}  // namespace heddle::testbench::sm
