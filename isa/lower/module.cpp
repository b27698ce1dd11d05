// The order of lowering.
#include "isa/lower/module.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "isa/lower/backend/passes.h"
#include "isa/lower/ir/ssa.h"
#include "isa/lower/link.h"
#include "isa/lower/optimize/passes.h"
#include "isa/lower/select/kernel.h"

namespace heddle::isa {
namespace {

constexpr unsigned kFewestRegisters = 12;
constexpr unsigned kMostRegisters = 255;

/// The registers that a thread may fill with values, given the target and the kernel's directives.
unsigned register_limit(const ptx::Function& kernel, const Target& target) {
  uint64_t limit = std::min(target.max_registers_per_thread, kMostRegisters);
  if (kernel.max_registers != 0) limit = std::min<uint64_t>(limit, kernel.max_registers);
  const auto [x, y, z] = kernel.required_block[0] != 0 ? kernel.required_block : kernel.max_block;
  if (const uint64_t threads = ir::align_up(uint64_t{x} * y * z, kWarpSize); threads != 0) {
    // Like ptxas, ignores a wish for more blocks than could ever fit.
    const uint64_t for_one_block = target.registers_per_sm / threads;
    const uint64_t for_all_blocks = for_one_block / std::max(kernel.min_blocks, 1U);
    const uint64_t share = for_all_blocks >= 24 ? for_all_blocks : for_one_block;
    limit = std::min(limit, share >= 16 ? share / 8 * 8 : share);
  }
  return std::max(static_cast<unsigned>(limit), kFewestRegisters) - ir::reserved_registers(target);
}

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
  ir::combine_instructions(function);
  ir::split_wide_arithmetic(function);
  ir::expand_sequences(function, target);
  ir::remove_dead_code(function);
  clean_up();
  ir::hoist_invariants(function);
  ir::sink_computations(function);
  ir::delay_updates(function);
  ir::classify_uniformity(function, target);
  ir::materialize_constants(function, target);
  ir::add_pointer_copies(function);
  ir::add_prologue(function, target);
}

void run_passes(ir::Function& function, const Target& target, const Program& program, unsigned max_registers) {
  ir::simplify_control_flow(function);
  ir::enter_ssa(function);
  ir::remove_dead_code(function);
  ir::fuse_multiply_add(function);
  ir::remove_dead_code(function);
  if (target.optimize) optimize(function, target, program);
  ir::leave_ssa(function);
  ir::simplify_control_flow(function);
  if (target.optimize) {
    ir::convert_branches_to_guards(function);
    ir::put_taken_sides_last(function);
  }
  ir::separate_exits(function);
  if (!target.optimize) return;
  ir::add_convergence_barriers(function, target);
  ir::balance_pipelines(function, target);
  ir::schedule(function, target, max_registers);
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

LoweredKernel Module::lower(std::string_view kernel, const Placement& placement, const Target& target) const {
  const Symbol* entry = linked_->find_kernel(kernel);
  if (entry == nullptr) throw Error(fmt::format("the PTX has no kernel named {}", kernel));
  LoweredKernel result;
  select::Kernel selection(*linked_, *entry, placement, target, result);
  std::vector<ir::Function> selected = selection.select();

  const unsigned limit = register_limit(*entry->function, target);
  const unsigned first_register = selected.size() > 1 || result.program.unbounded_stack ? 1 : 0;
  std::vector<ir::AllocatedFunction> functions;
  for (ir::Function& function : selected) {
    run_passes(function, target, result.program, limit);
    auto allocation = ir::allocate_registers(function, first_register, limit);
    if (!allocation) {
      selection.fail(*entry->file, entry->function->line,
                     fmt::format("one of its instructions needs more than the {} registers it may use", limit));
    }
    const Symbol& symbol = *selection.routines()[functions.size()];
    const uint64_t address = symbol.address_taken && !function.is_kernel ? symbol.function_address : 0;
    functions.push_back({std::move(function), std::move(*allocation), address});
  }
  ir::emit(functions, result.program);
  result.program.registers_per_thread =
      std::max(result.program.registers_per_thread + ir::reserved_registers(target), 1U);
  return result;
}

}  // namespace heddle::isa
