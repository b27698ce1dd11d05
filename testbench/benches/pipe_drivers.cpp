#include "testbench/benches/pipe_drivers.h"

#include <algorithm>

namespace heddle::testbench {

PipeIssuer::PipeIssuer(const sc_core::sc_module_name& name, Trial& trial, TwinMaker<model::ArithmeticUnit>* make_twin)
    : sc_core::sc_module(name), trial_(trial), unit_(make_twin("unit", trial.site(), trial.kind)) {
  operations_.bind(unit_->operations);
  unit_->write_backs.bind(write_backs_);
  write_backs_.deliver_to<&PipeIssuer::ignore>(this);
  const model::PipeLayout layout = model::lay_out_pipes(trial.config);
  for (unsigned kind = 0; kind < model::kPipeKinds; ++kind) free_at_[kind].resize(layout[kind].pipes);
}

void PipeIssuer::run(std::span<const PipeStep> steps, unsigned pause_percent) {
  std::vector<isa::Instruction> code;
  for (const PipeStep& step : steps) code.push_back(step.instruction);
  const BenchKernel kernel(trial_.config, std::move(code));
  isa::Block block;
  isa::Warp& warp = kernel.start(block);

  for (const PipeStep& step : steps) {
    const model::InstructionTiming& timing = kernel.timing(warp.pc());
    std::vector<Cycle>& pipes = free_at_[index_of(pipe_kind(timing.resource))];
    // Favouring one pipe makes instructions follow each other closely.
    const unsigned pipe = trial_.random.percent(75) ? 0 : trial_.random.below(static_cast<unsigned>(pipes.size()));
    while (pipes[pipe] > now_ || trial_.random.percent(pause_percent)) next_cycle();
    pipes[pipe] = now_ + timing.interval;

    for (unsigned source = 0; source < 3; ++source) {
      for (const unsigned word : {0U, 1U})
        warp.write(BenchKernel::registers(source), word, step.sources[3 * word + source], isa::kAllLanes);
    }
    for (unsigned source = 0; source < step.predicates.size(); ++source)
      warp.write_predicate(BenchKernel::predicate(source), step.predicates[source], isa::kAllLanes);
    warp.write_predicate(BenchKernel::kGuard, step.lanes, isa::kAllLanes);
    operations_.send({now_, &timing, &warp, &kernel.run(), static_cast<uint16_t>(trial_.random.bits()),
                      static_cast<uint16_t>(pipe)});
  }
  while (next_cycle()) {
  }
}

bool PipeIssuer::next_cycle() {
  const bool busy = trial_.domain.end_cycle(now_) != kNever;
  trial_.domain.begin_cycle(++now_);
  return busy;
}

LonePipe::LonePipe(Trial& trial, model::Resource resource)
    : group_(model::lay_out_pipes(trial.config)[index_of(resource)]),
      twin_(trial.kind, "pipe"),
      issue_valid_(twin_.input("issue_valid_i")),
      lanes_(twin_.input("lanes_i", 32)),
      result_valid_(twin_.output("result_valid_o")),
      results_(twin_.output("result_o", 32, group_.lanes)) {
  static_cast<void>(twin_.input("tag_i", 16));
}

std::vector<isa::Row> LonePipe::stream(size_t warps, const std::function<void(size_t)>& present) {
  std::vector<isa::Row> results(warps);
  const size_t beats = warps * group_.interval();
  const size_t first_out = group_.latency - group_.interval();
  lanes_.set(isa::kAllLanes);
  for (size_t cycle = 0; cycle < first_out + beats; ++cycle) {
    twin_.expect(now_, result_valid_, cycle >= first_out, [] { return std::string(); });
    if (cycle >= first_out) {
      const size_t first = (cycle - first_out) * group_.lanes;
      for (unsigned lane = 0; lane < group_.lanes; ++lane) {
        results[first / isa::kWarpSize][first % isa::kWarpSize + lane] = static_cast<uint32_t>(results_.get(lane));
      }
    }
    const bool issues = cycle < beats && cycle % group_.interval() == 0;
    issue_valid_.set(issues);
    if (issues) present(cycle / group_.interval());
    twin_.clock(now_++);
  }
  twin_.statistics().transactions += warps;
  return results;
}

}  // namespace heddle::testbench
