// parameters.def as data.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "configs/config.h"

namespace heddle {

struct ParameterSpec {
  using Member = std::variant<uint32_t Config::*, double Config::*, bool Config::*, std::string Config::*,
                              std::vector<uint32_t> Config::*>;
  std::string_view key;
  Member member;
  std::string_view meaning;
  std::string_view unit;
  double least = 0;  ///< The range of a number, or of a list's elements.
  double most = 0;
  std::vector<std::string> choices;  ///< Empty unless the value is one of some names.
};

/// In the order of parameters.def.
[[nodiscard]] std::span<const ParameterSpec> parameter_specs();

/// The place of `key` in parameter_specs(). Throws ConfigError, naming the nearest key.
[[nodiscard]] size_t parameter_index(std::string_view key);

/// Lets `key` take one more name, such as that of a policy defined outside this tree. Safe in a static initialiser.
void add_choice(std::string_view key, std::string_view name);

/// What the parameter accepts, in words: `an integer from 1 to 16`.
[[nodiscard]] std::string describe_values(const ParameterSpec& parameter);

/// Sets the parameter from text such as `48 KiB` or `two_level`. Throws ConfigError, naming the rule it breaks.
void assign(Config& config, const ParameterSpec& parameter, std::string_view text);

/// The parameter's value as TOML.
[[nodiscard]] std::string format_value(const Config& config, const ParameterSpec& parameter);

}  // namespace heddle
