// Gives each different constant operand of a program its rows.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "isa/machine/program.h"

namespace heddle::isa {

class ConstantRows {
 public:
  /// Adds the words to Program::constants, unless it has done so before. Throws Error if there is no room.
  uint16_t row_of(const std::vector<Constant>& words, Program& program) {
    const auto [row, is_new] = rows_.emplace(words, program.constants.size());
    if (is_new) program.constants.insert(program.constants.end(), words.begin(), words.end());
    if (program.constants.size() > kMostRows) {
      throw Error("cannot run kernel " + display_name(program.name) + ": it exceeds the limit of " +
                  std::to_string(kMostRows) + " different constants");
    }
    return row->second;
  }

 private:
  static constexpr size_t kMostRows = size_t{1} << 16;

  std::map<std::vector<Constant>, uint16_t> rows_;
};

}  // namespace heddle::isa
