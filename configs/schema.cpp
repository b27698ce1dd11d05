#include "configs/schema.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "configs/load.h"
#include "configs/text.h"

namespace heddle {
namespace {

constexpr size_t kLongestText = 255;

/// A row of a keys.def, cheap to compile a hundred times over.
struct Declaration {
  std::string_view key;
  ParameterSpec::Member member;
  std::string_view usual;
  std::string_view provenance;
  std::string_view meaning;
  std::string_view unit{};
  double least = 0;
  double most = 0;
  std::string_view choices{};
};

constexpr Declaration kDeclarations[] = {
#define BY_PRESET "", ""
#define PUBLISHED(value) value, "published"
#define ESTIMATED(value) value, "estimated"
#define DERIVED(value) value, "derived"
#define HEDDLE_INTEGER(member, key, usual, unit, least, most, meaning) \
  {key, &Config::member, usual, meaning, unit, least, most},
#define HEDDLE_REAL HEDDLE_INTEGER
#define HEDDLE_LIST HEDDLE_INTEGER
#define HEDDLE_FLAG(member, key, usual, meaning) {key, &Config::member, usual, meaning},
#define HEDDLE_TEXT HEDDLE_FLAG
#define HEDDLE_CHOICE(member, key, usual, choices, meaning) {key, &Config::member, usual, meaning, "", 0, 0, choices},
#include "generated/keys.def"
#define FITTED(value) value, "fitted to the H100"
#define HEDDLE_EVENT_ENERGY(key, usual, supply, size, counters, meaning) {key, {}, usual, meaning, "pJ", 0, 1e7},
#define HEDDLE_STATIC_POWER(key, usual, supply, amount, meaning) {key, {}, usual, meaning, "W", 0, 1e4},
#include "generated/energy.def"
};

std::pair<ptrdiff_t, std::string_view> place_in_manual(const ParameterSpec& parameter) {
  constexpr std::array<std::string_view, 10> kOrder{"gpu",  "launch", "sm",       "interconnect", "l2",
                                                    "dram", "pcie",   "firmware", "simulation",   "energy"};
  const std::string_view key = parameter.key;
  return {std::ranges::find(kOrder, key.substr(0, key.find('.'))) - kOrder.begin(), key.substr(0, key.rfind('.'))};
}

std::vector<ParameterSpec>& specs() {
  static std::vector<ParameterSpec> all = [] {
    std::vector<ParameterSpec> made;
    const Config blank;
    for (const Declaration& row : kDeclarations) {
      ParameterSpec& spec = made.emplace_back(ParameterSpec{std::string(row.key),
                                                            row.member,
                                                            {},
                                                            std::string(row.meaning),
                                                            std::string(row.unit),
                                                            row.least,
                                                            row.most,
                                                            split(row.choices, ' '),
                                                            std::string(row.usual),
                                                            std::string(row.provenance)});
      const bool is_energy = row.member == ParameterSpec::Member{};
      spec.type = is_energy ? 0.0 : visit_value(blank, spec, [](const auto& value) { return ConfigValue(value); });
    }
    std::ranges::stable_sort(made, {}, place_in_manual);
    return made;
  }();
  return all;
}

[[noreturn]] void reject(const ParameterSpec& parameter, std::string_view text, std::string_view advice = "") {
  throw ConfigError(
      fmt::format("{} must be {}, not '{:.80}'{}", parameter.key, describe_values(parameter), text, advice));
}

void parse(const ParameterSpec& parameter, std::string_view text, double& value) {
  const std::optional<double> number = parse_quantity(text, parameter.unit);
  if (!number || *number < parameter.least || *number > parameter.most) reject(parameter, text);
  value = *number;
}

void parse(const ParameterSpec& parameter, std::string_view text, uint32_t& value) {
  double number = 0;
  parse(parameter, text, number);
  if (number != std::floor(number)) reject(parameter, text);
  value = static_cast<uint32_t>(number);
}

void parse(const ParameterSpec& parameter, std::string_view text, bool& value) {
  const std::string word = lower_case(text);
  value = word == "true" || word == "on" || word == "yes" || word == "1";
  if (!value && word != "false" && word != "off" && word != "no" && word != "0") reject(parameter, text);
}

void parse(const ParameterSpec& parameter, std::string_view text, std::string& value) {
  if (parameter.choices.empty()) {
    const auto is_control = [](unsigned char letter) { return letter < ' ' || letter == 0x7f; };
    if (text.empty() || text.size() > kLongestText || std::ranges::any_of(text, is_control)) reject(parameter, text);
    value = text;
    return;
  }
  std::string name = lower_case(text);
  std::ranges::replace(name, '-', '_');
  std::ranges::replace(name, ' ', '_');
  if (std::ranges::find(parameter.choices, name) == parameter.choices.end()) {
    reject(parameter, text, fmt::format("; did you mean '{}'?", nearest_name(name, parameter.choices)));
  }
  value = name;
}

void parse(const ParameterSpec& parameter, std::string_view text, std::vector<uint32_t>& values) {
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  values.clear();
  for (const std::string& element : split(text, ',')) parse(parameter, element, values.emplace_back());
}

std::string to_toml(const std::string& text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') quoted += '\\';
    quoted += letter;
  }
  return quoted + '"';
}
std::string to_toml(const std::vector<uint32_t>& values) { return fmt::format("[{}]", fmt::join(values, ", ")); }
std::string to_toml(const auto& value) { return fmt::format("{}", value); }

}  // namespace

std::span<const ParameterSpec> parameter_specs() { return specs(); }

void add_parameter(ParameterSpec parameter) {
  // TOML cannot have a value and a section of one name.
  const auto clashes = [&](const ParameterSpec& other) {
    return (other.key + ".").starts_with(parameter.key + ".") || parameter.key.starts_with(other.key + ".");
  };
  if (const auto other = std::ranges::find_if(specs(), clashes); other != specs().end()) {
    throw ConfigError(fmt::format("the key {} clashes with {}, which exists already", parameter.key, other->key));
  }
  Config trial;
  assign(trial, parameter, parameter.usual);
  specs().push_back(std::move(parameter));
}

size_t parameter_index(std::string_view key) {
  const auto found = std::ranges::find(specs(), key, &ParameterSpec::key);
  if (found != specs().end()) return found - specs().begin();
  std::vector<std::string> keys;
  for (const ParameterSpec& parameter : specs()) keys.emplace_back(parameter.key);
  keys.emplace_back("extends");
  const std::string section = std::string(key.substr(0, key.find('.'))) + ".";
  const bool foreign = key.starts_with(section) &&
                       std::ranges::none_of(keys, [&](const std::string& known) { return known.starts_with(section); });
  const std::string nearest = nearest_name(key, keys);
  std::string guesses = fmt::format("did you mean '{}'?", nearest);
  std::erase(keys, nearest);
  // Two units may have a key of one name, as with `banks`.
  const std::string second = nearest_name(key, keys);
  if (last_component(second) == last_component(nearest)) guesses += fmt::format(" Or did you mean '{}'?", second);
  throw ConfigError(
      fmt::format("unknown key '{:.80}'; {}{}", key, guesses, foreign ? " (A plugin's key needs its --plugin.)" : ""));
}

void add_choice(std::string_view key, std::string_view name) {
  std::vector<std::string>& choices = specs()[parameter_index(key)].choices;
  if (choices.empty()) throw ConfigError(fmt::format("{} does not choose among names", key));
  if (std::ranges::find(choices, name) == choices.end()) choices.emplace_back(name);
}

std::string describe_values(const ParameterSpec& parameter) {
  if (!parameter.choices.empty()) return fmt::format("one of {}", fmt::join(parameter.choices, ", "));
  if (std::holds_alternative<bool>(parameter.type)) return "true or false";
  if (std::holds_alternative<std::string>(parameter.type)) {
    return fmt::format("a line of 1 to {} bytes", kLongestText);
  }
  std::string_view kind = "a list of integers";
  if (std::holds_alternative<uint32_t>(parameter.type)) kind = "an integer";
  if (std::holds_alternative<double>(parameter.type)) kind = "a number";
  return fmt::format("{} from {} to {}{}{}", kind, parameter.least, parameter.most, parameter.unit.empty() ? "" : " ",
                     parameter.unit);
}

void assign(Config& config, const ParameterSpec& parameter, std::string_view text) {
  if (parameter.member == ParameterSpec::Member{}) config.added.try_emplace(parameter.key, parameter.type);
  visit_value(config, parameter, [&](auto& value) { parse(parameter, trimmed(text), value); });
}

std::string format_value(const Config& config, const ParameterSpec& parameter) {
  return visit_value(config, parameter, [](const auto& value) { return to_toml(value); });
}

}  // namespace heddle
