// What the load/store unit does when an instruction issues: it moves the data, and keeps a small record to time.
#include <algorithm>

#include "configs/derived.h"
#include "tlm/sm/kernel_run.h"
#include "tlm/sm/lsu/load_store_queue.h"

namespace heddle::model {
namespace {

// Fitted to micro_barriers: a slot for every four warps, and three more for the block.
unsigned barrier_slots(unsigned warp) { return warp < 4 || warp % 4 == 0 ? 1 : 0; }

AccessKind kind_of(isa::Opcode opcode) {
  if (opcode == isa::Opcode::kAtomic) return AccessKind::kAtomic;
  return opcode == isa::Opcode::kStore ? AccessKind::kWrite : AccessKind::kRead;
}

bool have_one_address(const isa::MemoryAccess& access) {
  const uint64_t first = access.physical[lowest(access.global)];
  for (const unsigned lane : Members(access.global)) {
    if (access.physical[lane] != first) return false;
  }
  return true;
}

/// Of the first word of an instruction's first source.
unsigned count_distinct_values(const isa::Warp& warp, const isa::Op& op) {
  const isa::Row& values = *warp.source(op, 0);
  unsigned count = 0;
  for (isa::LaneMask waiting = warp.active_lanes(); waiting != 0; ++count)
    waiting &= ~lanes_holding(values[lowest(waiting)], values);
  return count;
}

}  // namespace

[[gnu::flatten]] void LoadStoreQueue::receive(Operation& operation) {
  const InstructionTiming& instruction = *operation.instruction;
  if (instruction.route == Route::kControl) {
    if (instruction.instruction->opcode == isa::Opcode::kCommitAsync) {
      order_.commit_copies(operation.warp);
    } else {
      barriers_ = std::min(barriers_ + barrier_slots(operation.state->index()), config_.max_threads / 32);
    }
    return;
  }
  if (instruction.resource != Resource::kMemory) return take_constant_path(operation);
  const uint8_t since_issue = std::min(queue_cycles_ + (staged_ ? operation.delay : 0), 255U);
  MemoryOp& op = ops_.take();
  op = {.instruction = &instruction,
        .state = operation.state,
        .run = operation.run,
        .due = operation.now + since_issue,
        .since_issue = since_issue,
        .warp = static_cast<uint8_t>(operation.warp)};
  if (instruction.route == Route::kShuffle) {
    op.state->execute(*instruction.op);
    op.side_cycles = static_cast<uint8_t>(instruction.interval);
  } else {
    issue_access(op, operation.now);
  }
  if (queue_.empty()) {
    head_due_ = std::max<Cycle>(free_at_, op.due);
    next_cycle_ = std::min(head_due_, read_out_due_);
  }
  queue_.push(op);
  order_.enqueue(op.warp);
}

// A match goes this way too, and takes as long for each distinct value as a load does for each address.
[[gnu::noinline]] void LoadStoreQueue::take_constant_path(const Operation& operation) {
  const InstructionTiming& instruction = *operation.instruction;
  ConstantCache::Lookup lookup;
  if (instruction.instruction->opcode == isa::Opcode::kMatchAny) {
    lookup.addresses = count_distinct_values(*operation.state, *instruction.op);
    operation.state->execute(*instruction.op);
  } else if (instruction.instruction->pipeline == isa::Pipeline::kConstant) {
    operation.state->execute(*instruction.op);
  } else {
    isa::MemoryAccess access;
    operation.state->issue(*instruction.op, access);
    operation.state->perform(*instruction.op, access);
    const bool parameters = instruction.instruction->space == isa::Space::kParameter;
    lookup = constants_.load(access, parameters, *operation.run, sm_, operation.now);
  }
  const Cycle at = constants_.serve(lookup, operation.warp, operation.now);
  if (operation.run->traces(sm_)) operation.run->trace_end(operation.now, operation.warp, instruction.pc, at);
  write_backs.send({operation.now, at, &instruction, operation.warp});
  if (!instruction.counted) return;
  releases.send({operation.now + config_.lsu_operand_cycles, &instruction, operation.warp, false});
  if (instruction.has_result) releases.send({at, &instruction, operation.warp, true});
}

inline void LoadStoreQueue::issue_access(MemoryOp& op, Cycle now) {
  isa::MemoryAccess access;
  op.state->issue(*op.instruction->op, access);
  op.shared = access.shared != 0;
  op.behind_barrier = op.instruction->instruction->space == isa::Space::kShared && take_barrier();
  if (op.shared && (access.global | access.local | access.constant | access.remote) == 0) [[likely]] {
    shared_issues.send({now, &op, &access, true});
  } else {
    issue_beyond_shared(op, access, now);
  }
}

[[gnu::noinline, gnu::flatten]] void LoadStoreQueue::issue_beyond_shared(MemoryOp& op, isa::MemoryAccess& access,
                                                                         Cycle now) {
  const isa::Instruction& instruction = *op.instruction->instruction;
  op.kind = kind_of(instruction.opcode);
  op.log_bytes = lowest(access.bytes);
  op.prefetch = instruction.opcode == isa::Opcode::kPrefetch;
  if (op.shared) shared_issues.send({now, &op, &access, false});
  move_data(op, access);
  if (access.constant != 0 && staged_) {
    op.reads_constants = true;
    op.side_cycles = static_cast<uint8_t>(constants_.list_waiting(access, instruction.space == isa::Space::kParameter));
  } else if (access.constant != 0) {
    const ConstantCache::Lookup lookup =
        constants_.load(access, instruction.space == isa::Space::kParameter, *op.run, sm_, now);
    op.side_cycles = static_cast<uint8_t>(lookup.addresses * config_.constant_interval);
    op.done_at = now + op.side_cycles - 1 + config_.constant_latency + lookup.waited;
  }
  if (access.global != 0) issue_global(op, access, now);
  if (access.local != 0) issue_local(op, access, now);
  const bool is_remote = access.remote != 0 && !op.prefetch;
  if (is_remote) issue_remote(op, now);

  op.off_chip = op.address_groups != 0 || is_remote;
  if (!op.off_chip) return;
  if (!op.prefetch) order_.begin_access(op.warp, op.has_result());
  ++op.run->shares[sm_].accesses_in_flight;
  if (instruction.opcode == isa::Opcode::kCopyAsync) op.async_group = order_.begin_copy(op.warp);
}

[[gnu::noinline]] void LoadStoreQueue::issue_remote(MemoryOp& op, Cycle now) {
  RemoteAccess access{now, op.warp, op.transfer, &op};
  remote.send(access);
  op.unfinished += access.parts;
  op.side_cycles = static_cast<uint8_t>(std::min(access.cycles, 255U));
}

void LoadStoreQueue::move_data(MemoryOp& op, const isa::MemoryAccess& access) {
  const isa::Instruction& instruction = *op.instruction->instruction;
  // Nothing orders a texture fetch with its own kernel's stores.
  const bool can_travel = instruction.opcode != isa::Opcode::kTexture && !op.prefetch;
  const bool in_l2 =
      access.global != 0 && (instruction.has(isa::kStrong) || (strong_.meets(access) && !op.run->is_shadow));
  if (!can_travel || (!in_l2 && access.remote == 0)) {
    op.state->perform(*op.instruction->op, access);
    return;
  }
  op.transfer = &transfers_.take();
  op.transfer->access = access;
  op.state->capture(*op.instruction->op, *op.transfer);
  strong_.add(access);
  if (instruction.opcode == isa::Opcode::kCopyAsync)
    order_.enqueue(op.warp);  // Its block must stay until it has written.
}

void LoadStoreQueue::issue_global(MemoryOp& op, const isa::MemoryAccess& access, Cycle now) {
  const isa::Instruction& instruction = *op.instruction->instruction;
  const bool read_only = instruction.has(isa::kReadOnly) || instruction.opcode == isa::Opcode::kTexture;
  const bool cached = op.kind == AccessKind::kRead && op.transfer == nullptr && !instruction.has(isa::kBypassL1) &&
                      (read_only ? caches_read_only_ : caches_loads_) && (!op.prefetch || config_.prefetches_into_l1);
  to_coalescer.send({now, &op, {access.physical, access.global, access.bytes, cached, access.pattern}});
  ++op.address_groups;
  if (instruction.opcode == isa::Opcode::kCopyAsync && instruction.has(isa::kBypassL1) && config_.copies_by_row) {
    op.by_row = true;
    copies_.push(CopyRows(access));
  }
  if (op.kind == AccessKind::kWrite) op.one_address = have_one_address(access);
  if (op.prefetch) {
    ++counters_of(op).prefetch_requests;
    return;
  }
  if (cached && config_.lines_per_cycle > 1) {
    // Lines that are looked up together still share the banks that hold their data.
    isa::Row low_words;
    for (unsigned lane = 0; lane < isa::kWarpSize; ++lane)
      low_words[lane] = static_cast<uint32_t>(access.physical[lane]);
    const Passes passes = l1_banks_.count({low_words, access.global, access.bytes}, access.pattern);
    op.data_passes = static_cast<uint8_t>(passes.total);
    op.conflicts += static_cast<uint8_t>(passes.conflicts());
  }

  Counters& counters = counters_of(op);
  ++(op.kind == AccessKind::kRead    ? counters.global_load_requests
     : op.kind == AccessKind::kWrite ? counters.global_store_requests
                                     : counters.global_atomic_requests);
  ++activity_of(op).global_requests;
}

void LoadStoreQueue::issue_local(MemoryOp& op, isa::MemoryAccess& access, Cycle now) {
  // The threads of a warp are interleaved, so that the same variable of each makes a run of addresses.
  const uint64_t base = L1Unit::local_base(config_, sm_, op.warp);
  // A staged SM keeps the data, so wide variables are interleaved by the word too.
  const uint32_t bytes = staged_ ? std::min(access.bytes, 4U) : access.bytes;
  const uint32_t cell = std::max(bytes, 4U);
  if (op.kind == AccessKind::kAtomic && access.global == 0) op.kind = AccessKind::kRead;
  const bool cached = op.kind == AccessKind::kRead && config_.l1_bytes != 0;
  for (uint32_t first = 0; first < access.bytes; first += bytes) {
    for (const unsigned lane : Members(access.local)) {
      const uint32_t within = access.offset[lane] & (cell - 1);
      access.physical[lane] =
          base + uint64_t{access.offset[lane] + first - within} * isa::kWarpSize + uint64_t{lane} * cell + within;
    }
    to_coalescer.send({now, &op, {access.physical, access.local, bytes, cached}, true});
    ++op.address_groups;
  }
  ++(op.kind == AccessKind::kWrite ? counters_of(op).local_store_requests : counters_of(op).local_load_requests);
}

}  // namespace heddle::model
