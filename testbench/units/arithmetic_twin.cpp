#include "testbench/units/arithmetic_twin.h"

#include <fmt/core.h>

#include <algorithm>

namespace heddle::testbench {
namespace {

Parameters parameters_of(const model::PipeGroup& group) { return {{"Lanes", group.lanes}, {"Latency", group.latency}}; }

}  // namespace

std::vector<Parameters> pipe_variants(const Config& config, std::span<const model::Resource> resources) {
  const model::PipeLayout layout = model::lay_out_pipes(config);
  std::vector<Parameters> variants;
  for (const model::Resource resource : resources) {
    const model::PipeGroup& group = layout[index_of(resource)];
    if (group.pipes != 0 && std::ranges::count(variants, parameters_of(group)) == 0) {
      variants.push_back(parameters_of(group));
    }
  }
  return variants;
}

unsigned pipe_copies(const Config& config, std::span<const model::Resource> resources, size_t variant) {
  const model::PipeLayout layout = model::lay_out_pipes(config);
  const Parameters parameters = pipe_variants(config, resources).at(variant);
  unsigned copies = 0;
  for (const model::Resource resource : resources) {
    if (parameters_of(layout[index_of(resource)]) == parameters) copies += layout[index_of(resource)].pipes;
  }
  return copies;
}

ArithmeticTwin::ArithmeticTwin(const sc_core::sc_module_name& name, const model::Site& site, TwinKind& kind,
                               std::span<const model::Resource> resources, MakePipe make_pipe)
    : Pipelines(name, site), kind_(kind) {
  const model::PipeLayout layout = model::lay_out_pipes(site.config);
  const std::vector<Parameters> variants = pipe_variants(site.config, resources);
  for (const model::Resource resource : resources) {
    const model::PipeGroup& group = layout[index_of(resource)];
    const auto variant = static_cast<unsigned>(std::ranges::find(variants, parameters_of(group)) - variants.begin());
    for (unsigned pipe = 0; pipe < group.pipes; ++pipe) {
      const std::string instance = fmt::format("{}.{}{}", this->name(), model::kPipeNames[index_of(resource)], pipe);
      pipes_[index_of(resource)].push_back(make_pipe({kind, instance, variant, group}));
    }
  }
  operations.deliver_to<&ArithmeticTwin::receive>(this);
  site.domain->add(*this);
  ArithmeticTwin::reset();
}

void ArithmeticTwin::reset() {
  busy_pipes_.clear();
  for (const auto& group : pipes_) {
    for (const auto& pipe : group) pipe->reset();
  }
}

void ArithmeticTwin::receive(model::Operation& operation) {
  enter(operation);  // The RTL gets it at once, and its result is announced as much later.
  const model::InstructionTiming& timing = *operation.instruction;
  const isa::Instruction& instruction = *timing.instruction;
  TwinPipe& pipe = *pipes_[index_of(pipe_kind(timing.resource))][operation.pipe];
  // Without a result, nothing would keep the warp alive until the instruction is out of the pipe.
  const bool has_result = instruction.dst[0].present() || instruction.dst[1].present();
  const auto flags = has_result ? pipe.present(instruction, *operation.state) : std::nullopt;
  if (!flags) {
    ++kind_.statistics.bypassed;
    compute(operation);
    return;
  }
  const isa::LaneMask lanes = operation.state->guarded_lanes(*timing.op);
  if (kind_.plan.mode == Mode::kLockstep) {
    compute(operation);
  } else {
    operation.state->skip();
  }
  if (std::ranges::count(busy_pipes_, &pipe) == 0) busy_pipes_.push_back(&pipe);
  pipe.issue(operation, lanes, *flags);
}

void ArithmeticTwin::begin_cycle(Cycle now) {
  for (TwinPipe* pipe : busy_pipes_) pipe->begin_cycle(now, write_backs);
}

Cycle ArithmeticTwin::end_cycle(Cycle now) {
  for (TwinPipe* pipe : busy_pipes_) pipe->end_cycle(now);
  std::erase_if(busy_pipes_, [](const TwinPipe* pipe) { return !pipe->busy(); });
  return busy_pipes_.empty() ? kNever : now + 1;
}

}  // namespace heddle::testbench
