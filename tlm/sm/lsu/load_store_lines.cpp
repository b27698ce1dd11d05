// How the load/store unit hands an instruction's transactions to L1, and tells the policies of them.
#include <algorithm>
#include <string>

#include "configs/derived.h"
#include "tlm/sm/kernel_run.h"
#include "tlm/sm/lsu/load_store_queue.h"

namespace heddle::model {
namespace {

/// Folds in the upper bits, so that lines at a power-of-two stride spread over the banks too.
unsigned tag_bank_of(uint64_t line, unsigned banks) {
  constexpr uint64_t kEvenBits = 0x5555'5555'5555'5555;
  return ((count_bits(line & kEvenBits) & 1U) | count_bits(line & ~kEvenBits) << 1) & (banks - 1);
}

[[gnu::noinline]] void add_lanes(LineRequest& request, const MemoryOp& op, isa::LaneMask lanes) {
  const isa::GlobalMemory& memory = op.run->launch.grid->device().memory;
  request.strong = std::make_unique<StrongAccess>(
      StrongAccess{op.transfer->instruction, &memory, op.transfer->withdrawals, op.bytes()});
  request.strong->lanes.reserve(count_bits(lanes));
  for (const unsigned lane : Members(lanes)) request.strong->lanes.push_back(isa::take_lane(*op.transfer, lane));
  if (op.kind == AccessKind::kAtomic) request.operations = request.strong->count_operations();
}

}  // namespace

[[gnu::noinline, gnu::flatten]] void LoadStoreQueue::send_transactions(MemoryOp& op, Cycle now) {
  if (staged_ && !std::exchange(part_started_, true)) {
    op.done_at = 0;
    return occupy_until(now + 1, now, counters_of(op));
  }
  const unsigned most = op.kind == AccessKind::kWrite ? 1 : config_.lines_per_cycle;
  for (unsigned sent = 0; sent < most; ++sent) {
    if (!transaction_.valid) {
      transaction_.now = now;
      from_coalescer.send(transaction_);
      if (!transaction_.valid) break;
      count_transaction(op);
      const unsigned lookups = ++tag_lookups_[tag_bank_of(transaction_.transaction.line, config_.lines_per_cycle)];
      head_ends_at_ = std::max(head_ends_at_, head_start_ + lookups);
    }
    if (!(op.by_row ? send_copy(op, now) : send_transaction(op, transaction_, now))) {
      free_from(kNever);
      return;
    }
    transaction_.valid = false;
    if (!transaction_.last) continue;
    part_started_ = false;
    if (transaction_.cached) read_out(op);
    if (transaction_.cached && staged_) op.done_at = std::max(op.done_at, now + l1_hit_latency(config_));
    if (--op.address_groups == 0) leave_queue(now);
    break;
  }
  occupy_until(now + 1, now, counters_of(op));
}

bool LoadStoreQueue::send_transaction(MemoryOp& op, const CoalescerOutput& from, Cycle now) {
  LineRequest request = request_for(op, from, now);
  if (!send_line(request)) return false;
  if (op.kind == AccessKind::kRead && !op.prefetch) report_load(op, request);
  return true;
}

[[gnu::noinline]] bool LoadStoreQueue::send_copy(MemoryOp& op, Cycle now) {
  for (Transaction& left = transaction_.transaction; left.lanes != 0;) {
    CoalescerOutput part = transaction_;
    part.transaction = copies_.front().first_request(left);
    if (!send_transaction(op, part, now)) return false;
    left.lanes &= ~part.transaction.lanes;
  }
  if (transaction_.last) copies_.pop();
  return true;
}

LineRequest LoadStoreQueue::request_for(MemoryOp& op, const CoalescerOutput& from, Cycle now) const {
  const Transaction& transaction = from.transaction;
  const bool by_word = staged_ && from.local;
  const unsigned bytes = by_word ? count_bits(transaction.lanes) * std::min(op.bytes(), 4U)
                                 : (op.one_address ? 1 : count_bits(transaction.lanes)) * op.bytes();
  LineRequest request{.now = now,
                      .op = &op,
                      .counters = &counters_of(op),
                      .line = transaction.line,
                      .pc = op.instruction->pc,
                      .bytes = static_cast<uint16_t>(bytes),
                      .warp = op.warp,
                      .launch = op.run->launch.slot,
                      .sectors = transaction.sectors,
                      .kind = op.kind,
                      .cached = from.cached,
                      .local = from.local,
                      .last = from.last,
                      .returns_data = (op.kind == AccessKind::kRead && !op.prefetch) || op.has_result(),
                      .one_address = op.one_address,
                      .into_shared = op.by_row,
                      .half_sectors = op.by_row && count_bits(transaction.lanes) == count_bits(transaction.sectors)};
  if (op.transfer != nullptr && !from.local) add_lanes(request, op, transaction.lanes);
  return request;
}

bool LoadStoreQueue::send_line(LineRequest& request) {
  to_l1.send(request);
  if (!request.taken) return false;
  MemoryOp& op = *request.op;
  op.unfinished += request.parts;
  op.missed |= request.waits;
  op.done_at = std::max(op.done_at, request.done_at);
  if (request.translation_cycles != 0) [[unlikely]] {
    note_translation(request);
  }
  if (instruments_->watching()) [[unlikely]] {
    instruments_->show({request.now, MemoryLevel::kL1, sm_, request.line, request.sectors, request.kind, request.hit});
  }
  return true;
}

[[gnu::noinline]] void LoadStoreQueue::note_translation(const LineRequest& request) {
  request.op->run->shares[sm_].missed_pages.insert(request.page);
  if (request.returns_data) translations.send({request.now + request.translation_cycles, request.op->warp});
}

void LoadStoreQueue::report_load(const MemoryOp& op, const LineRequest& request) {
  L1Event event{request.now, request.line, op.warp, request.pc, request.cached, request.hit, request.evicted};
  loads.send(event);
  if (request.local) return;
  prefetcher_.ask("loaded()", [&](Prefetcher& prefetcher) { prefetcher.loaded(event, wanted_); });
  if (!wanted_.empty()) [[unlikely]] {
    send_prefetches(op, request.now);
  }
}

[[gnu::noinline]] void LoadStoreQueue::send_prefetches(const MemoryOp& cause, Cycle now) {
  for (const Prefetch& wanted : std::exchange(wanted_, {})) {
    if (wanted.line >= line_of(L1Unit::kLocalBase) || wanted.sectors == 0 || wanted.sectors > kAllSectors) {
      prefetcher_.blame("it asked for sectors " + std::to_string(wanted.sectors) + " of line " +
                        std::to_string(wanted.line) + ", which do not exist");
    }
    MemoryOp& op = ops_.take();
    op = {.instruction = cause.instruction, .run = cause.run, .warp = cause.warp, .off_chip = true, .prefetch = true};
    ++op.run->shares[sm_].accesses_in_flight;
    const bool cached = wanted.into_l1 && caches_read_only_;
    LineRequest request =
        request_for(op, {.cached = cached, .transaction = {.line = wanted.line, .sectors = wanted.sectors}}, now);
    const bool taken = send_line(request);
    counters_of(op).prefetched_lines += taken ? 1 : 0;
    end_part(op, now, now + 1);
    if (!taken) return;
  }
}

void LoadStoreQueue::read_out(MemoryOp& op) {
  if (op.missed) {
    // Its passes come after the fill. Here it leaves shared memory only the time that they take at best.
    head_ends_at_ = std::max(head_ends_at_, head_start_ + std::min<unsigned>(op.data_passes, op.bytes() / 4));
  } else if (op.data_passes != 0) {
    head_ends_at_ = std::max(head_ends_at_, l1_reads_.read_hit(head_start_, op.data_passes));
  }
  op.done_at = std::max(op.done_at, head_ends_at_ - least_cycles_ + l1_hit_latency(config_));
}

void LoadStoreQueue::count_transaction(const MemoryOp& op) {
  if (transaction_.local || op.prefetch) return;
  const unsigned sectors = count_bits(transaction_.transaction.sectors);
  Counters& counters = counters_of(op);
  global_sectors_ += sectors;
  if (transaction_.last) activity_of(op).global_sectors += std::exchange(global_sectors_, 0);
  if (op.kind == AccessKind::kRead) {
    counters.global_load_transactions += transaction_.transaction.pieces;
    counters.global_load_sectors += sectors;
  } else if (op.kind == AccessKind::kWrite) {
    counters.global_store_transactions += transaction_.transaction.pieces;
    counters.global_store_sectors += sectors;
  }
}

}  // namespace heddle::model
