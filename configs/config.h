// A GPU's resolved parameters.
//
// Each unit declares its keys in a keys.def of its folder under tlm/, and the build gathers those:
//   HEDDLE_INTEGER(member, key, default, unit, least, most, meaning), and likewise HEDDLE_REAL and HEDDLE_LIST
//   HEDDLE_CHOICE(member, key, default, "choices", meaning)
//   HEDDLE_FLAG(member, key, default, meaning), and likewise HEDDLE_TEXT
// The default is BY_PRESET, or a value with its source: PUBLISHED("64"), ESTIMATED("2 KiB") or DERIVED("0").
//
// Its energies are keys too, and stand in its energy.def. `unit` in energy.unit.name is where outputs show them.
//   HEDDLE_EVENT_ENERGY(key, default, supply, size, "counters", meaning): picojoules for each count, times `size`
//   HEDDLE_STATIC_POWER(key, default, supply, amount, meaning): watts, times `amount`
// `size` and `amount` are expressions in `config`, and `supply` is kShaders, kL2 or kBoard.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

namespace heddle {

using ConfigValue = std::variant<uint32_t, double, bool, std::string, std::vector<uint32_t>>;

/// A loaded Config is valid, and its derived values are filled in.
struct Config {
#define HEDDLE_INTEGER(member, ...) uint32_t member = 0;
#define HEDDLE_REAL(member, ...) double member = 0;
#define HEDDLE_FLAG(member, ...) bool member = false;
#define HEDDLE_CHOICE(member, ...) std::string member;
#define HEDDLE_TEXT(member, ...) std::string member;
#define HEDDLE_LIST(member, ...) std::vector<uint32_t> member;
#include "generated/keys.def"

  std::map<std::string, ConfigValue> added;  ///< The keys of energy.def, and those that plugins declared.
};

/// Calls `visit(key, member)` for each key but the added ones. `config` may be const.
template <class AnyConfig, class Visitor>
void for_each_member(AnyConfig& config, Visitor visit) {
#define HEDDLE_INTEGER(member, key, ...) visit(key, config.member);
#define HEDDLE_REAL HEDDLE_INTEGER
#define HEDDLE_FLAG HEDDLE_INTEGER
#define HEDDLE_CHOICE HEDDLE_INTEGER
#define HEDDLE_TEXT HEDDLE_INTEGER
#define HEDDLE_LIST HEDDLE_INTEGER
#include "generated/keys.def"
}

}  // namespace heddle
