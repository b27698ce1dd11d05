// The keys' declarations as data.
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
  /// Nothing for a key in Config::added.
  using Member = std::variant<std::monostate, uint32_t Config::*, double Config::*, bool Config::*,
                              std::string Config::*, std::vector<uint32_t> Config::*>;
  std::string key;
  Member member{};
  ConfigValue type{};  ///< Any value of its type.
  std::string meaning{};
  std::string unit{};
  double least = 0;  ///< The range of a number, or of a list's elements.
  double most = 0;
  std::vector<std::string> choices{};  ///< Empty unless the value is one of some names.
  std::string usual{};                 ///< The default, as text; empty if each preset must give one.
  std::string provenance{};            ///< Of the default.
};

/// Section by section, from the GPU as a whole to its memory, and then the added ones.
[[nodiscard]] std::span<const ParameterSpec> parameter_specs();

/// Declares a key that lives in Config::added. Throws ConfigError if its name is taken or its default is invalid.
void add_parameter(ParameterSpec parameter);

/// Calls `visit` with the parameter's value. `config` may be const.
template <class AnyConfig, class Visitor>
decltype(auto) visit_value(AnyConfig& config, const ParameterSpec& parameter, Visitor visit) {
  return std::visit(
      [&]<class Member>(Member member) {
        if constexpr (std::is_same_v<Member, std::monostate>) {
          return std::visit(visit, config.added.at(parameter.key));
        } else {
          return visit(config.*member);
        }
      },
      parameter.member);
}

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
