#include "configs/toml_file.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>

#include "configs/load.h"
#include "configs/text.h"

namespace heddle {
namespace {

constexpr size_t kLongestLine = 4096;  // Also bounds how deep tables nest, and so the parser's recursion.

std::string value_text(const toml::node& node) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* integer = node.as_integer()) return std::to_string(integer->get());
  if (const auto* real = node.as_floating_point()) return fmt::format("{}", real->get());
  if (const auto* flag = node.as_boolean()) return flag->get() ? "true" : "false";
  if (const auto* list = node.as_array()) {
    std::vector<std::string> elements;
    for (const toml::node& element : *list) elements.push_back(value_text(element));
    return fmt::format("[{}]", fmt::join(elements, ", "));
  }
  return node.is_table() ? "a table" : "a date or time";
}

std::string_view line_at(const std::vector<std::string>& lines, size_t number) {
  return number >= 1 && number <= lines.size() ? lines[number - 1] : std::string_view();
}

std::string_view comment_of(std::string_view line) {
  const size_t mark = line.rfind('#');
  return mark == std::string_view::npos ? "" : trimmed(line.substr(mark + 1));
}

void flatten(const toml::table& table, const std::string& prefix, const std::vector<std::string>& lines,
             std::vector<Setting>& settings) {
  for (const auto& [name, node] : table) {
    const std::string key = prefix + std::string(name.str());
    if (const auto* section = node.as_table()) {
      flatten(*section, key + ".", lines, settings);
    } else {
      const unsigned line = node.source().begin.line;
      settings.push_back({key, value_text(node), line, std::string(comment_of(line_at(lines, line)))});
    }
  }
}

/// TOML's own complaint about `bytes = 48KB` or `policy = two_level` does not say that quotes would mend it.
std::string quoting_advice(std::string_view line) {
  const size_t equals = line.find('=');
  if (equals == std::string_view::npos) return "";
  const std::string_view value = trimmed(line.substr(equals + 1, line.find('#', equals) - equals - 1));
  if (value.empty() || value.find_first_of("\"'[{,") != std::string_view::npos) return "";
  if (parse_quantity(value, "cycles") || value == "true" || value == "false") return "";
  return fmt::format("\nhelp: a name, or a number with a unit, needs quotes: {:.80} = \"{:.80}\"",
                     trimmed(line.substr(0, equals)), value);
}

void check_shape(std::string_view text, const std::vector<std::string>& lines, const std::string& path) {
  if (text.find('\0') != std::string_view::npos) {
    throw ConfigError(fmt::format("{}: this is not UTF-8 text; if it is UTF-16, save it as UTF-8", path));
  }
  const auto too_long = std::ranges::find_if(lines, [](const std::string& line) { return line.size() > kLongestLine; });
  if (too_long != lines.end()) {
    throw ConfigError(
        fmt::format("{}:{}: a line may have at most {} bytes", path, too_long - lines.begin() + 1, kLongestLine));
  }
}

}  // namespace

std::vector<Setting> parse_settings(std::string_view text, const std::string& path) {
  const std::vector<std::string> lines = split(text, '\n');
  check_shape(text, lines, path);
  std::vector<Setting> settings;
  try {
    flatten(toml::parse(text, path), "", lines, settings);
  } catch (const toml::parse_error& error) {
    const unsigned line = error.source().begin.line;
    throw ConfigError(fmt::format("{}:{}: not valid TOML: {}{}", path, line, error.description(),
                                  quoting_advice(line_at(lines, line))));
  }
  std::ranges::stable_sort(settings, {}, &Setting::line);
  return settings;
}

}  // namespace heddle
