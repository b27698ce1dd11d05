// Which compute capability brought which instruction.
#include <fmt/core.h>

#include "isa/lower/select/kernel.h"
#include "isa/lower/select/suffixes.h"

namespace heddle::isa::select {
namespace {

/// An empty field matches anything.
struct Arrival {
  std::string_view name;
  std::string_view suffix;
  unsigned capability;
  std::string_view feature;
};

// clang-format off
/// Newest first: an instruction is reported under the first row that it matches.
constexpr Arrival kArrivals[] = {
    {"elect", "", 90, "elect"}, {"stmatrix", "", 90, "stmatrix"},
    {"wgmma", "", 90, "wgmma"}, {"setmaxnreg", "", 90, "setmaxnreg"}, {"", "bulk", 90, "bulk copies"},
    {"barrier", "cluster", 90, "clusters"}, {"mapa", "", 90, "clusters"},
    {"", "s16x2", 90, "packed integer arithmetic"}, {"", "u16x2", 90, "packed integer arithmetic"},
    {"", "e4m3x2", 89, "8-bit floats"}, {"", "e5m2x2", 89, "8-bit floats"},
    {"", "bf16", 80, "bfloat16"}, {"", "bf16x2", 80, "bfloat16"}, {"", "tf32", 80, "tf32"},
    {"cp", "", 80, "asynchronous copies"}, {"redux", "", 80, "redux"}, {"mbarrier", "", 80, "mbarrier"},
    {"ldmatrix", "", 75, "matrix loads and moves"}, {"movmatrix", "", 75, "matrix loads and moves"},
    {"tanh", "", 75, "tanh"},
    {"mma", "", 70, "tensor cores"}, {"wmma", "", 70, "tensor cores"},
    {"match", "", 70, "match"}, {"nanosleep", "", 70, "nanosleep"},
    {"dp4a", "", 61, "dot products"}, {"dp2a", "", 61, "dot products"},
    {"atom", "f64", 60, "double-precision atomics"}, {"red", "f64", 60, "double-precision atomics"},
    {"", "f16x2", 53, "half-precision arithmetic"}, {"add", "f16", 53, "half-precision arithmetic"},
    {"sub", "f16", 53, "half-precision arithmetic"}, {"mul", "f16", 53, "half-precision arithmetic"},
    {"fma", "f16", 53, "half-precision arithmetic"},
    {"shfl", "", 30, "warp shuffles"},
    {"atom", "f32", 20, "float atomics"}, {"red", "f32", 20, "float atomics"},
    {"vote", "ballot", 20, "ballot"}, {"bar", "red", 20, "barrier reductions"},
    {"", "f64", 13, "double precision"},
    {"vote", "", 12, "warp votes"},
    {"atom", "shared", 12, "shared-memory atomics"}, {"red", "shared", 12, "shared-memory atomics"},
    {"atom", "", 11, "atomics"}, {"red", "", 11, "atomics"},
};
// clang-format on

}  // namespace

void Kernel::check_generation(const LinkedFile& file, const ptx::Statement& statement) {
  const unsigned capability = target_.compute_capability;
  if (capability >= kArrivals[0].capability) return;
  Suffixes suffixes(statement.opcode);
  for (const Arrival& arrival : kArrivals) {
    if (arrival.capability <= capability) return;
    if (!arrival.name.empty() && arrival.name != suffixes.name()) continue;
    if (!arrival.suffix.empty() && !suffixes.take(arrival.suffix)) continue;
    if (!warned_.insert(arrival.feature).second) return;
    result_.warnings.push_back(
        fmt::format("{}:{}: kernel {} uses '{}', but {} came with compute capability {}.{} and this GPU is {}.{}, "
                    "so a real one could not run it",
                    file.syntax.name, statement.line, display_name(program().name), statement.opcode, arrival.feature,
                    arrival.capability / 10, arrival.capability % 10, capability / 10, capability % 10));
    return;
  }
}

}  // namespace heddle::isa::select
