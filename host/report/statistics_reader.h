// Opening a statistics file again.
#pragma once

#include <filesystem>
#include <functional>

#include "host/report/json.h"

namespace heddle::report {

/// Hands each launch to `take` as it is read, and returns the rest of the file but for its copies, so a large file
/// needs little memory. Throws std::runtime_error, naming the file, if it is not statistics of a known format.
[[nodiscard]] Json read_statistics(const std::filesystem::path& path, const std::function<void(Json& kernel)>& take);

}  // namespace heddle::report
