#include "tlm/sm/operands/register_file.h"

#include <algorithm>

#include "configs/derived.h"
#include "tlm/sm/kernel_run.h"

namespace heddle::model {

RegisterFile::RegisterFile(const sc_core::sc_module_name& name, const Site& site)
    : OperandUnit(name),
      sm_(site.number),
      collectors_(site.config.staged ? staged_collectors(site.config) : site.config.operand_collectors),
      write_patience_(site.config.register_write_patience),
      banks_(site.config.register_banks),
      issue_width_(site.config.issue_width),
      lane_beats_(isa::kWarpSize / staged_lanes(site.config)),
      halves_(site.config.sp_halves && site.config.multiply_passes > 1
                  ? lay_out_pipes(site.config)[index_of(Resource::kSp)].pipes
                  : 0),
      files_(site.config.schedulers) {
  for (unsigned scheduler = 0; scheduler < files_.size(); ++scheduler) files_[scheduler].scheduler = scheduler;
  for (unsigned warp = 0; warp < site.config.max_threads / 32; ++warp)
    file_of_.push_back(&files_[warp % files_.size()]);
  if (site.config.staged) {
    operations.deliver_to<&RegisterFile::collect_in_order>(this);
  } else {
    operations.deliver_to<&RegisterFile::collect>(this);
  }
}

[[gnu::always_inline]] inline Cycle RegisterFile::read(File& file, const Operation& operation, Cycle now,
                                                       unsigned first_bank) {
  const BankReads& reads =
      operation.instruction->bank_reads[std::exchange(file.last_warp, operation.warp) == operation.warp];
  const Cycle start = now * BankReads::kQuarters;
  Cycle end = start + 1;
  const auto read_bank = [&](unsigned bank, unsigned quarters) {
    Cycle& free_at = file.banks_free_at[bank];
    free_at = later(free_at, start) + quarters;
    end = later(end, free_at & ones_if(quarters != 0));
  };
  if (banks_ <= BankReads::kFewBanks) {
    read_bank(first_bank, reads.busiest[0].quarters);
    read_bank(first_bank ^ 1, reads.busiest[1].quarters);
  } else {
    for (const BankReads::Load load : reads.busiest) {
      if (load.quarters == 0) break;
      const unsigned bank = first_bank + load.bank;
      read_bank(bank >= banks_ ? bank - banks_ : bank, load.quarters);
    }
  }
  const Cycle reading = (end - start + BankReads::kQuarters - 1) / BankReads::kQuarters;
  Counters& counters = operation.run->shares[sm_].counters;
  counters.register_reads += reads.registers;
  counters.register_conflict_cycles += reading - 1;
  return reading;
}

void RegisterFile::collect_in_order(Operation& operation) {
  const Cycle now = operation.now;
  const InstructionTiming& instruction = *operation.instruction;
  File& file = *file_of_[operation.warp];
  const Cycle start = later(now, file.next_start);
  const size_t first_row = operation.warp / files_.size() * operation.run->launch.grid->program().register_rows;
  const Cycle reading = read(file, operation, start, static_cast<unsigned>(first_row % banks_));
  // A call's link is a move.
  const bool uses_lanes =
      instruction.route <= Route::kSfu || (instruction.route == Route::kBranch && instruction.has_result);
  operation.delay = static_cast<uint32_t>(std::max({start + reading - earlier(reading, kReadStages), file.next_taken,
                                                    uses_lanes ? file.lanes_free_at : 0}) -
                                          now);
  if (instruction.route <= Route::kShuffle) routes[static_cast<unsigned>(instruction.route)].send(operation);

  const Cycle taken = now + operation.delay;
  file.next_start = start + 1;
  file.next_taken = taken + 1;
  if (uses_lanes) file.lanes_free_at = taken + lane_beats_;
  file.collectors_free_at[file.next_collector] = taken + kCollectCycles - 1;
  file.next_collector = (file.next_collector + 1) % collectors_;
  if (const Cycle until = file.collectors_free_at[(file.next_collector + issue_width_ - 1) % collectors_];
      until > now + 1)
    pauses.send({now, std::min(until, now + Pause::kLongest), file.scheduler});
}

void RegisterFile::collect(Operation& operation) {
  const Cycle now = operation.now;
  const InstructionTiming& instruction = *operation.instruction;
  File& file = *file_of_[operation.warp];
  const Cycle reading = read(file, operation, now, 0);
  operation.delay = static_cast<uint32_t>(reading - earlier(reading, later(kReadStages, instruction.interval)));
  unsigned pause = 0;
  if (!halves_.empty() && pipe_kind(instruction.resource) == Resource::kSp) {
    pause = halves_[operation.pipe].take(now, instruction.interval, instruction.resource == Resource::kMultiplier);
    operation.delay += pause;
  }
  if (write_patience_ != 0)
    pause += file.write_port.note(now, instruction.writes_at_once, instruction.loaded_pairs, write_patience_);
  routes[static_cast<unsigned>(instruction.route)].send(operation);

  file.collectors_free_at[file.next_collector] = now + later(reading, operation.delay + 1);
  file.next_collector = (file.next_collector + 1) & ones_if(file.next_collector + 1 != collectors_);
  if (const Cycle until = later(file.collectors_free_at[file.next_collector], now + 1 + pause); until > now + 1)
    pauses.send({now, std::min(until, now + Pause::kLongest), file.scheduler});
}

}  // namespace heddle::model
