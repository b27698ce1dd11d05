// A GPU's resolved parameters.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace heddle {

/// One member for each line of parameters.def. A loaded Config is valid, and its derived values are filled in.
struct Config {
#define HEDDLE_INTEGER(member, ...) uint32_t member = 0;
#define HEDDLE_REAL(member, ...) double member = 0;
#define HEDDLE_FLAG(member, ...) bool member = false;
#define HEDDLE_CHOICE(member, ...) std::string member;
#define HEDDLE_TEXT(member, ...) std::string member;
#define HEDDLE_LIST(member, ...) std::vector<uint32_t> member;
#include "configs/parameters.def"
#undef HEDDLE_INTEGER
#undef HEDDLE_REAL
#undef HEDDLE_FLAG
#undef HEDDLE_CHOICE
#undef HEDDLE_TEXT
#undef HEDDLE_LIST
};

/// Calls `visit(key, member)` for every parameter, in the order of parameters.def. `config` may be const.
template <class AnyConfig, class Visitor>
void for_each_parameter(AnyConfig& config, Visitor visit) {
#define HEDDLE_INTEGER(member, key, ...) visit(key, config.member);
#define HEDDLE_REAL HEDDLE_INTEGER
#define HEDDLE_FLAG HEDDLE_INTEGER
#define HEDDLE_CHOICE HEDDLE_INTEGER
#define HEDDLE_TEXT HEDDLE_INTEGER
#define HEDDLE_LIST HEDDLE_INTEGER
#include "configs/parameters.def"
#undef HEDDLE_INTEGER
#undef HEDDLE_REAL
#undef HEDDLE_FLAG
#undef HEDDLE_CHOICE
#undef HEDDLE_TEXT
#undef HEDDLE_LIST
}

}  // namespace heddle
