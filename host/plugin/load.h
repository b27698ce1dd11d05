// Loading plugins.
#pragma once

#include <string>

#include "host/plugin/plugin.h"

namespace heddle::plugin {

/// Loads a shared library for good, and lets it register. Throws std::runtime_error.
void load(const std::string& library, const Registry& registry);

}  // namespace heddle::plugin
