#include "tlm/sm/shared_memory_unit.h"

#include <utility>

#include "tlm/engine/kernel_run.h"
#include "tlm/memory/latencies.h"

namespace heddle::model {

SharedMemoryUnit::SharedMemoryUnit(const sc_core::sc_module_name& name, const Config& config, unsigned sm)
    : sc_core::sc_module(name),
      usual_(find_bank_rule(config.bank_rule), config.banks),
      eight_byte_(find_bank_rule(config.bank_rule == "wide_multicast" ? "wide_multicast_8" : config.bank_rule),
                  config.banks),
      pass_cycles_(config.shared_pass_cycles),
      latency_(latency(config)),
      sm_(sm) {
  issues.deliver_to<&SharedMemoryUnit::issue>(this);
  starts.deliver_to<&SharedMemoryUnit::start>(this);
  releases.deliver_to<&SharedMemoryUnit::ignore>(this);
}

unsigned SharedMemoryUnit::latency(const Config& config) {
  // On 1.x the figure is for a whole warp, which takes two passes.
  const unsigned first_half = config.bank_rule == "half_warp_broadcast" ? config.shared_pass_cycles : 0;
  return subtract_to(config.shared_pass_cycles + 2, config.shared_latency, kQueueCycles + first_half);
}

Passes SharedMemoryUnit::count_passes(const SharedIssue& issue) {
  const InstructionTiming& instruction = *issue.op->instruction;
  KernelRun& run = *issue.op->run;
  const BankAccess access{issue.access->offset, issue.access->shared, issue.access->bytes, instruction.takes_turns};
  const Passes passes = (run.launch.eight_byte_banks ? eight_byte_ : usual_).count(access, issue.access->pattern);

  Activity& activity = *instruction.activity;
  ++activity.shared_requests;
  activity.shared_wavefronts += passes.total;
  if (passes.total > passes.conflict_free) {
    activity.shared_bank_conflicts += passes.total - passes.conflict_free;
    issue.op->conflicts = static_cast<uint8_t>(passes.total - passes.conflict_free);
    run.note_conflict(access, passes, instruction.pc, issue.now, sm_);
  }
  return passes;
}

void SharedMemoryUnit::issue(SharedIssue& issue) {
  passes_.push(static_cast<uint16_t>(count_passes(issue).total));
  if (issue.perform) issue.op->state->perform(*issue.op->instruction->op, *issue.access);
}

void SharedMemoryUnit::start(SharedStart& start) {
  start.ends_at = start.now + Cycle{passes_.pop()} * pass_cycles_;
  start.done_at = start.ends_at - pass_cycles_ + latency_;
}

}  // namespace heddle::model
