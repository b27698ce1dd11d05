#include "configs/text.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <numeric>
#include <utility>

namespace heddle {
namespace {

size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const size_t best = std::min({row[i] + 1, row[i - 1] + 1, diagonal + (letter == to[i - 1] ? 0 : 1)});
      diagonal = std::exchange(row[i], best);
    }
  }
  return row.back();
}

std::string_view first_component(std::string_view name) { return name.substr(0, name.find('.')); }

/// A name in the wrong section (`sm.banks`) is nearer to its key than spelling alone would say.
std::pair<size_t, size_t> remoteness(std::string_view name, std::string_view candidate) {
  const size_t whole = edit_distance(name, candidate);
  const size_t misplaced = (first_component(name) == first_component(candidate) ? 2 : 3) +
                           2 * edit_distance(last_component(name), last_component(candidate));
  return {std::min(whole, misplaced), whole};
}

/// 1024 for `k`, `kb` and `kib`, and so on. GPU documents mean powers of two by all of them.
std::optional<double> binary_multiplier(std::string_view suffix) {
  if (suffix == "b" || suffix == "bytes") return 1;
  const size_t power = std::string_view("kmg").find(suffix.front());
  const std::string_view rest = suffix.substr(1);
  if (power == std::string_view::npos || !(rest.empty() || rest == "b" || rest == "ib")) return std::nullopt;
  return std::pow(1024.0, power + 1);
}

std::optional<double> multiplier(std::string_view suffix, std::string_view unit) {
  if (suffix.empty() || suffix == lower_case(unit)) return 1;
  // There is no need to say whose cycles they are.
  if (const size_t at = unit.find("L2 "); at != std::string_view::npos) {
    return multiplier(suffix, std::string(unit).erase(at, 3));
  }
  if (unit.empty() && suffix == "k") return 1024;
  if (unit == "MHz" && suffix == "ghz") return 1000;
  if (unit != "bytes" && unit != "MiB") return std::nullopt;
  const std::optional<double> bytes = binary_multiplier(suffix);
  return bytes && unit == "MiB" ? *bytes / (1024 * 1024) : bytes;
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  if (trimmed(text).empty()) return pieces;
  for (size_t start = 0; start <= text.size();) {
    const size_t end = std::min(text.find(separator, start), text.size());
    pieces.emplace_back(trimmed(text.substr(start, end - start)));
    start = end + 1;
  }
  return pieces;
}

std::string nearest_name(std::string_view name, const std::vector<std::string>& candidates) {
  constexpr size_t kLongestName = 100;
  const std::string wanted = lower_case(name.substr(0, kLongestName));
  return *std::ranges::min_element(candidates, {},
                                   [&](const std::string& candidate) { return remoteness(wanted, candidate); });
}

std::optional<double> parse_quantity(std::string_view text, std::string_view unit) {
  text = trimmed(text);
  double number = 0;
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || !std::isfinite(number)) return std::nullopt;
  const std::optional<double> factor = multiplier(lower_case(trimmed(text.substr(rest - text.data()))), unit);
  if (!factor) return std::nullopt;
  // Rounding hides the binary fraction in products such as 1.98 GHz.
  const double product = number * *factor;
  return std::abs(product - std::round(product)) < 1e-9 ? std::round(product) : product;
}

}  // namespace heddle
