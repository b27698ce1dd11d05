#include <fmt/core.h>

#include "configs/text.h"
#include "testbench/units/twins.h"

namespace heddle::testbench {

std::span<const Unit> units() {
  static const std::vector<Unit> all{
#define HEDDLE_UNIT(name) name##_unit(),
#include "testbench/units/units.def"
#undef HEDDLE_UNIT
  };
  return all;
}

const Unit& find_unit(std::string_view name) {
  std::vector<std::string> names;
  for (const Unit& unit : units()) {
    if (unit.name == name) return unit;
    names.emplace_back(unit.name);
  }
  throw std::runtime_error(fmt::format("no unit '{}' has a twin; did you mean '{}'?", name, nearest_name(name, names)));
}

}  // namespace heddle::testbench
