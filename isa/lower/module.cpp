// The order of lowering.
#include "isa/lower/module.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "isa/lower/backend/passes.h"
#include "isa/lower/backend/pressure.h"
#include "isa/lower/ir/ssa.h"
#include "isa/lower/link.h"
#include "isa/lower/optimize/passes.h"
#include "isa/lower/register_limit.h"
#include "isa/lower/select/kernel.h"

namespace heddle::isa {
namespace {

void optimize(ir::Function& function, const Target& target, const Program& program) {
  const auto clean_up = [&] {
    ir::simplify(function, program);
    ir::narrow_arithmetic(function);
    ir::simplify_control_flow(function);
  };
  clean_up();
  clean_up();
  ir::hoist_invariants(function);
  ir::merge_accesses(function);
  ir::unroll_loops(function);
  clean_up();
  ir::aggregate_atomics(function, target);
  ir::loop_shared_sums(function, target);
  ir::expand_sequences(function, target);
  ir::simplify(function, program);
  ir::combine_instructions(function);
  ir::split_wide_arithmetic(function);
  ir::remove_dead_code(function);
  clean_up();
  ir::hoist_invariants(function);
  ir::lift_loads(function);
  ir::sink_computations(function);
  ir::delay_updates(function);
  ir::classify_uniformity(function, target);
  ir::materialize_constants(function, target);
  ir::add_pointer_copies(function);
  ir::add_housekeeping(function, target);
}

/// Only what it takes to turn each PTX instruction into those that hardware has.
void expand(ir::Function& function, Target target) {
  target.uniform_datapath = false;
  ir::loop_shared_sums(function, target);
  ir::expand_sequences(function, target);
  ir::split_wide_arithmetic(function);
  ir::remove_dead_code(function);
  ir::classify_uniformity(function, target);
  ir::materialize_constants(function, target);
  ir::add_unoptimized_copies(function);
  ir::add_housekeeping(function, target);
}

void run_passes(ir::Function& function, const Target& target, const Program& program, bool optimizes,
                const ir::RegisterBounds& registers) {
  ir::simplify_control_flow(function);
  ir::enter_ssa(function);
  ir::remove_dead_code(function);
  ir::fuse_multiply_add(function);
  ir::remove_dead_code(function);
  if (optimizes) {
    optimize(function, target, program);
  } else if (target.optimize) {
    expand(function, target);
  } else {
    ir::expand_sequences(function, target);
  }
  ir::fit_immediates(function);
  ir::leave_ssa(function);
  ir::simplify_control_flow(function);
  if (optimizes) {
    ir::convert_branches_to_guards(function);
    ir::put_taken_sides_last(function);
  }
  ir::separate_exits(function);
  if (target.optimize) ir::add_convergence_barriers(function, target);
  if (!optimizes) return;
  ir::balance_pipelines(function, target);
  ir::schedule(function, target, registers);
}

/// The words of ptxas's stack that the local variables do not account for.
unsigned spilled_words(const AssembledKernel& assembled, const std::vector<ir::Function>& functions) {
  uint64_t variables = 0;
  for (const ir::Function& function : functions) variables += ir::align_up(function.frame_bytes, 8);
  return static_cast<unsigned>((assembled.stack_bytes - std::min<uint64_t>(variables, assembled.stack_bytes)) / 4);
}

/// ptxas found room for every value in its registers and `spilled` words. What lowering needs beyond that is not the
/// program's doing, and is not charged to it.
unsigned forgiving_limit(const ir::Function& function, const Target& target, unsigned limit, unsigned spilled) {
  if (spilled == 0) return register_limit(target);
  const auto needed = static_cast<unsigned>(ir::peak_pressure(function, ir::Liveness(function)));
  return std::clamp(needed - std::min(needed, spilled), limit, register_limit(target));
}

}  // namespace

struct Module::Linked : LinkedModule {
  using LinkedModule::LinkedModule;
};

Module::Module(std::vector<PtxSource> sources) : linked_(std::make_unique<Linked>(std::move(sources))) {}
Module::Module(Module&&) noexcept = default;
Module& Module::operator=(Module&&) noexcept = default;
Module::~Module() = default;

std::vector<std::string> Module::kernel_names() const {
  std::vector<std::string> names;
  for (const Symbol* kernel : linked_->kernels()) names.emplace_back(kernel->function->name);
  return names;
}

const std::vector<Variable>& Module::variables() const { return linked_->variables(); }
uint32_t Module::constant_bytes() const { return linked_->constant_bytes(); }

std::vector<std::byte> Module::initial_value(size_t variable, const Placement& placement) const {
  return linked_->initial_value(variable, placement);
}

uint64_t Module::launch_queue(const Placement& placement) const {
  return placement.addresses.at(std::ranges::find(variables(), kLaunchQueueName, &Variable::name) -
                                variables().begin());
}

std::vector<ChildLaunch> Module::child_launches(std::span<const std::byte> records) const {
  std::vector<ChildLaunch> launches;
  std::vector<ChildLaunch> tail;
  for (LaunchRecord record{}; records.size() >= sizeof record; records = records.subspan(record.bytes)) {
    std::memcpy(&record, records.data(), sizeof record);
    if (record.bytes < sizeof record || record.bytes > records.size())
      throw Error("a kernel has overwritten the record of a launch from the device");
    if (record.is_launched == 0) continue;
    const auto kernel = std::ranges::find(linked_->kernels(), record.function, &Symbol::function_address);
    if (kernel == linked_->kernels().end())
      throw Error(
          fmt::format("a launch from the device names {:#x}, which is not a kernel's address", record.function));
    const auto parameters = records.subspan(sizeof record, record.bytes - sizeof record);
    (record.stream == LaunchRecord::kTailStream ? tail : launches)
        .push_back({std::string((*kernel)->function->name),
                    record.grid,
                    record.block,
                    record.dynamic_shared_bytes,
                    {parameters.begin(), parameters.end()}});
  }
  launches.insert(launches.end(), tail.begin(), tail.end());
  return launches;
}

LoweredKernel Module::lower(std::string_view kernel, const Placement& placement, const Target& target,
                            const std::optional<AssembledKernel>& assembled) const {
  const Symbol* entry = linked_->find_kernel(kernel);
  if (entry == nullptr) throw Error(fmt::format("the PTX has no kernel named {}", kernel));
  LoweredKernel result;
  select::Kernel selection(*linked_, *entry, placement, target, result);
  std::vector<ir::Function> selected = selection.select();

  unsigned limit = register_limit(target, *entry->function, entry->file->options);
  const unsigned spilled = assembled ? spilled_words(*assembled, selected) : 0;
  if (assembled) limit = std::max(spilled == 0 ? limit : 0, register_limit(target, assembled->registers));
  // A warpgroup may take the registers that others give up, so a thread can name more than it starts with.
  const unsigned starting_limit = assembled ? register_limit(target, assembled->registers) : limit;
  if (selection.raised_registers != 0) limit = std::max(limit, register_limit(target, selection.raised_registers));
  const unsigned first_register = selected.size() > 1 || result.program.unbounded_stack ? 1 : 0;
  std::vector<ir::AllocatedFunction> functions;
  for (ir::Function& function : selected) {
    const Symbol& symbol = *selection.routines()[functions.size()];
    const bool optimizes = target.optimize && symbol.file->options.optimize;
    run_passes(function, target, result.program, optimizes, {limit, assembled ? assembled->registers : 0});
    const unsigned allowed = assembled ? forgiving_limit(function, target, limit, spilled) : limit;
    auto allocation = ir::allocate_registers(function, first_register, allowed, optimizes);
    if (!allocation) {
      selection.fail(*entry->file, entry->function->line,
                     fmt::format("one of its instructions needs more than the {} registers it may use", allowed));
    }
    const uint64_t address = symbol.address_taken && !function.is_kernel ? symbol.function_address : 0;
    functions.push_back({std::move(function), std::move(*allocation), address});
  }
  ir::emit(functions, result.program);
  if (selection.raised_registers != 0) result.program.registers_per_thread = starting_limit;
  result.program.registers_per_thread =
      std::max(result.program.registers_per_thread + ir::reserved_registers(target), 1U);
  return result;
}

}  // namespace heddle::isa
