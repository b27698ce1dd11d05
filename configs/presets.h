// The TOML files that are built in.
#pragma once

#include <span>
#include <string_view>

namespace heddle {

struct Preset {
  std::string_view name;
  std::string_view text;
};

/// Oldest first.
[[nodiscard]] std::span<const Preset> presets();

/// Lies beneath every configuration.
[[nodiscard]] std::string_view defaults_text();

}  // namespace heddle
