// How an SM's lanes are split into pipes, and which schedulers may use each.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "configs/config.h"

namespace heddle::model {

/// What an instruction must find free in order to issue.
enum class Resource : uint8_t {
  kSp,
  kInteger,
  kSfu,
  kFp64,
  kTensor,
  kUniform,
  kMultiplier,  ///< An SP pipe whose integer multiplier is free too.
  kMemory,      ///< A place in the load/store queue.
  kNone,
};
inline constexpr unsigned kPipeKinds = 6;  ///< The resources before kMultiplier have pipes of their own.
inline constexpr unsigned kResources = 9;
inline constexpr std::array<std::string_view, kPipeKinds> kPipeNames{"sp", "int", "sfu", "fp64", "tensor", "uniform"};

[[nodiscard]] constexpr unsigned index_of(Resource resource) { return static_cast<unsigned>(resource); }
[[nodiscard]] constexpr Resource pipe_kind(Resource resource) {
  return resource == Resource::kMultiplier ? Resource::kSp : resource;
}

/// Equal pipes of one kind. Scheduler s alone has pipes s * own to (s + 1) * own - 1; the schedulers are dealt in turn
/// to those left over.
struct PipeGroup {
  unsigned first = 0;  ///< The pipes of the kinds before it.
  unsigned pipes = 0;
  unsigned own = 0;
  unsigned lanes = 32;   ///< Of each pipe.
  unsigned latency = 1;  ///< From issue to the issue of a dependent instruction.

  /// Cycles that a warp instruction holds a pipe.
  [[nodiscard]] constexpr unsigned interval() const { return 32 / lanes; }
  [[nodiscard]] constexpr std::optional<unsigned> shared_pipe(unsigned scheduler, unsigned schedulers) const {
    const unsigned spare = pipes - own * schedulers;
    return spare != 0 ? std::optional(own * schedulers + scheduler % spare) : std::nullopt;
  }
};

using PipeLayout = std::array<PipeGroup, kPipeKinds>;

[[nodiscard]] PipeLayout lay_out_pipes(const Config& config);

/// A staged SM's tensor pipe takes whole cycles for each step of this many multiply-adds.
inline constexpr unsigned kMatrixStep = 256;
[[nodiscard]] unsigned matrix_step_cycles(unsigned pipes, const Config& config);

}  // namespace heddle::model
