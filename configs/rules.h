// What must hold between parameters.
#pragma once

#include "configs/resolved.h"

namespace heddle {

/// Fills in derived values and makes dependent ones fit. Throws ConfigError for a value that cannot give way.
void apply_rules(ResolvedConfig& resolved);

}  // namespace heddle
