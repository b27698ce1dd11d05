#include "testbench/units/shared_request.h"

#include <algorithm>
#include <cstring>

#include "isa/machine/types.h"

namespace heddle::testbench {
namespace {

/// By isa::AtomicOp.
constexpr std::array kSharedAtomics{
    SharedOp::kAdd, SharedOp::kMinimum,   SharedOp::kMaximum,   SharedOp::kAnd,      SharedOp::kOr,
    SharedOp::kXor, SharedOp::kIncrement, SharedOp::kDecrement, SharedOp::kExchange, SharedOp::kCompareSwap};

}  // namespace

SharedRequest::SharedRequest(const model::SharedIssue& issue, SharedRows& rows) {
  const model::InstructionTiming& timing = *issue.op->instruction;
  const isa::Opcode opcode = timing.instruction->opcode;
  isa::Warp& warp = *issue.op->state;
  isa::MemoryAccess& access = transfer.access = *issue.access;
  // Lanes in other spaces are the load/store unit's. Those of cp.async are only where its data comes from.
  if (opcode != isa::Opcode::kCopyAsync) access.global = access.local = access.constant = 0;
  rows.locate(warp.block(), warp.grid().shared_bytes(), access.offset, access.shared, addresses);
  transfer.data = {};
  warp.capture_shared(*timing.op, transfer);
  operands = transfer.data;

  if (opcode == isa::Opcode::kLoad || opcode == isa::Opcode::kLoadMatrix) {
    prepare_load(rows);
  } else if (opcode == isa::Opcode::kAtomic) {
    prepare_atomic(warp.shared_memory(), timing.counts_lanes, rows);
  } else {
    op = SharedOp::kStore;
    for (const unsigned lane : model::Members(access.shared)) rows.note_written(addresses[lane], access.bytes);
  }
}

void SharedRequest::prepare_load(const SharedRows& rows) {
  const isa::MemoryAccess& access = transfer.access;
  is_signed = isa::is_signed(transfer.instruction->type);
  isa::apply_lanes(transfer, access.shared);
  for (unsigned word = 0; 4 * word < access.bytes; ++word) {
    for (const unsigned lane : model::Members(access.shared)) {
      if (rows.written(addresses[lane] + 4 * word, std::min(access.bytes, 4U))) defined[word] |= 1U << lane;
    }
  }
}

void SharedRequest::prepare_atomic(std::byte* memory, bool counts_lanes, SharedRows& rows) {
  const isa::MemoryAccess& access = transfer.access;
  const isa::Type type = transfer.instruction->type;
  const uint32_t bytes = access.bytes;
  const unsigned words = model::divide_up(bytes, 4);
  op = counts_lanes ? SharedOp::kCount : kSharedAtomics.at(transfer.instruction->mode);

  // The model runs the lanes in turn on the block's own memory, which is put back afterwards.
  using Cell = std::array<uint32_t, 4>;
  std::array<Cell, isa::kWarpSize> before{};
  std::array<isa::Row, 4> results{};
  isa::LaneMask known = 0;
  for (const unsigned lane : model::Members(access.shared)) {
    std::memcpy(before[lane].data(), memory + access.offset[lane], bytes);
  }
  for (const unsigned lane : model::Members(access.shared)) {
    Cell after{};
    isa::apply_atomic(transfer, lane, memory + access.offset[lane]);
    std::memcpy(after.data(), memory + access.offset[lane], bytes);
    for (unsigned word = 0; word < words; ++word) results[word][lane] = after[word];
    if (rows.written(addresses[lane], bytes)) known |= 1U << lane;
    // A count of a word that the block has not written leaves it undefined.
    if (!counts_lanes) rows.note_written(addresses[lane], bytes);
  }
  for (const unsigned lane : model::Members(access.shared)) {
    std::memcpy(memory + access.offset[lane], before[lane].data(), bytes);
  }
  if (!counts_lanes) std::fill_n(defined.begin(), words, known);

  const bool on_words = bytes == 4 && (type == isa::Type::kB32 || type == isa::Type::kU32 || type == isa::Type::kS32);
  bypassed = op != SharedOp::kExchange && !counts_lanes && (!on_words || known != access.shared);
  if (bypassed) {
    op = SharedOp::kExchange;
    operands = results;
  }
  if (op == SharedOp::kCompareSwap) operands[1] = transfer.compare[0];
  is_signed = on_words && isa::is_signed(type);
}

}  // namespace heddle::testbench
