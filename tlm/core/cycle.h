// Simulated time.
#pragma once

#include <cstdint>

namespace heddle::model {

/// Shader-clock cycles since reset.
using Cycle = uint64_t;
inline constexpr Cycle kNever = ~Cycle{0};

}  // namespace heddle::model
