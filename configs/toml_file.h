// A configuration file as a flat list of settings.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace heddle {

struct Setting {
  std::string key;   ///< With its sections: `sm.l1.bytes`.
  std::string text;  ///< The value without quotes; a list's elements in brackets, between commas.
  unsigned line = 0;
  std::string comment;  ///< What follows a `#` after the value.
};

/// In the order of their lines. Throws ConfigError, naming `path` and the line.
[[nodiscard]] std::vector<Setting> parse_settings(std::string_view text, const std::string& path);

}  // namespace heddle
