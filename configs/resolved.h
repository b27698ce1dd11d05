// A Config together with where each of its values came from.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "configs/config.h"

namespace heddle {

struct Origin {
  /// Counts up from the defaults (1) through each `extends` to the overrides; 0 if the value is not set.
  /// Of two values that clash, that of the lower layer gives way.
  unsigned layer = 0;
  std::string place;       ///< `my.toml:12`, or `--set gpu.sms=4`.
  std::string provenance;  ///< A preset's `published` or `estimated`, with any remark; else `derived`, or the place.
};

struct ResolvedConfig {
  Config config;
  std::vector<Origin> origins;           ///< One for each of parameter_specs().
  std::vector<std::string> adjustments;  ///< A sentence for each value that gave way to another.
};

/// As load_config().
[[nodiscard]] ResolvedConfig resolve_config(const std::string& source, const std::vector<std::string>& overrides = {});

/// The same for the contents of a file, which `path` names in messages and anchors `extends`.
[[nodiscard]] ResolvedConfig resolve_config_text(std::string_view text, const std::string& path);

/// A file that loads to the same Config, with each value's source as a comment.
[[nodiscard]] std::string to_toml(const ResolvedConfig& resolved);

}  // namespace heddle
