// Reading names and numbers as people type them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace heddle {

[[nodiscard]] std::string_view trimmed(std::string_view text);
[[nodiscard]] std::string lower_case(std::string_view text);
/// The trimmed pieces between separators; none if `text` is blank.
[[nodiscard]] std::vector<std::string> split(std::string_view text, char separator);

/// What follows the last dot.
[[nodiscard]] inline std::string_view last_component(std::string_view name) { return name.substr(name.rfind('.') + 1); }

/// The candidate that `name` most resembles. There must be at least one.
[[nodiscard]] std::string nearest_name(std::string_view name, const std::vector<std::string>& candidates);

/// A number, perhaps followed by `unit` or by a multiplier: `48KB` and `48 KiB` are 49152 bytes, and `2 GB` is
/// 2048 MiB. Empty if `text` is anything else.
[[nodiscard]] std::optional<double> parse_quantity(std::string_view text, std::string_view unit);

}  // namespace heddle
