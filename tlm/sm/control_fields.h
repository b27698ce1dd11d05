// How the stall counts and dependence counters of SASS take the scoreboard's place.
#pragma once

#include <span>

#include "tlm/sm/kernel_timing.h"

namespace heddle::model {

/// Takes code that has been timed as if it had no such fields.
///
/// Stall counts assume the latencies in sm.compiled_for.*, so the scoreboard still holds arithmetic results: it delays
/// nothing at those latencies, and makes up the difference at longer ones. At shorter ones, the counts are cut.
void follow_control_fields(std::span<InstructionTiming> code, const Config& config);

}  // namespace heddle::model
