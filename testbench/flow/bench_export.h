// Benches that replay a run's port traffic in the user's own simulator.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "configs/config.h"
#include "testbench/flow/sources.h"
#include "testbench/plan/plan.h"

namespace heddle::rtl {

/// Gives each lockstep unit of a plan whose twins are built its recordings, in a folder for each variant under
/// `folder`. Returns the other files that go there, with their texts. Writes nothing.
[[nodiscard]] std::map<std::filesystem::path, std::string> plan_benches(testbench::Plan& plan, const Sources& sources,
                                                                        const Config& config,
                                                                        const std::filesystem::path& folder);

}  // namespace heddle::rtl
