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

}  // namespace heddle
