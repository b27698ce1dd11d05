// A module's data, and where it was put.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "isa/machine/instruction.h"

namespace heddle::isa {

/// A __device__, __managed__ or __constant__ variable.
struct Variable {
  std::string name;
  Space space = Space::kGlobal;  ///< kGlobal or kConstant.
  bool managed = false;
  uint64_t bytes = 0;
  uint64_t alignment = 1;
  uint64_t constant_offset = 0;  ///< In constant memory, for kConstant.
};

/// Where the caller put a module's data.
struct Placement {
  std::vector<uint64_t> addresses;  ///< Global address of each of variables(), constant ones too.
  uint64_t constant_address = 0;    ///< Of constant memory's first byte.
  uint32_t constant_bytes = 0;
};

}  // namespace heddle::isa
