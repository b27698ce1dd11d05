// What the points of a sweep cost in logic.
#pragma once

#include "testbench/flow/synthesis.h"
#include "tools/sweep/results.h"

namespace heddle::cli {

struct AreaOptions {
  sweep::Words units;  ///< With none, those whose RTL differs between the points.
  const rtl::Sources& sources;
  rtl::Technology technology;
  size_t jobs = 0;
};

/// Synthesizes the units for each good point, and for the sweep's baseline. Throws std::runtime_error.
void add_area(sweep::Results& results, const sweep::Sweep& sweep, AreaOptions options);

}  // namespace heddle::cli
