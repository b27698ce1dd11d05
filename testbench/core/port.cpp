#include "testbench/core/port.h"

#include <fmt/core.h>

#include <stdexcept>

namespace heddle::testbench {

std::string Port::label(unsigned index) const { return elements_ == 1 ? name_ : fmt::format("{}[{}]", name_, index); }

void Port::overflow(uint64_t value) const {
  throw std::runtime_error(fmt::format("{} does not fit the {} bits of the RTL port {}", value, bits_, name_));
}

}  // namespace heddle::testbench
