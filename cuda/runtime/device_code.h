// Chooses which of a program's code runs: the SASS that the simulated GPU would run, or lowered PTX.
#pragma once

#include "cuda/runtime/registry.h"

namespace heddle::runtime {

/// Gives the binary its module, or else its error, which is then reported.
void read_device_code(Binary& binary, Machine& machine);

}  // namespace heddle::runtime
