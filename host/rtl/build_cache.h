// Keeps what is slow to build, under a name that stands for all that went into it.
#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

namespace heddle::rtl {

/// Returns the entry for `recipe`, calling `build` to fill a folder if there is none. Any number of processes may ask
/// at once: one builds while the others wait, and none ever sees part of an entry. One unused for 30 days is deleted.
[[nodiscard]] std::filesystem::path cached(std::string_view label, std::string_view recipe,
                                           const std::function<void(const std::filesystem::path&)>& build);

}  // namespace heddle::rtl
