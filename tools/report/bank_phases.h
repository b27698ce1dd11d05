// How shared memory served a recorded access, by the model's own rules.
#pragma once

#include "configs/config.h"
#include "tools/report/json.h"

namespace heddle::report {

/// For a launch's `worst_conflict`: each phase's `first` and `last` lane, and its `passes`, which list each bank's
/// lanes. Null if the configured rule does not give the recorded number of wavefronts.
[[nodiscard]] Json bank_phases(const Json& conflict, const Config& config);

}  // namespace heddle::report
