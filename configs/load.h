// From a preset or file, and overrides, to a valid Config.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "configs/config.h"

namespace heddle {

/// what() is one complete message for the user: where, what is wrong, and the rule or the nearest valid name.
class ConfigError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// `source` is a preset's name or a TOML file's path; each override is `key=value`. Throws ConfigError.
[[nodiscard]] Config load_config(const std::string& source, const std::vector<std::string>& overrides = {});

}  // namespace heddle
