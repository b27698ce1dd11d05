// The presets' TOML files, which are built in. In them, each line's comment is its source: published, measured,
// fitted, estimated or derived.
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

}  // namespace heddle
