// Finds the PTX that a compiler embedded in a program.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "host/fatbin/bytes.h"
#include "host/fatbin/cubin.h"

namespace heddle::fatbin {

/// Far above any real PTX file or cubin; it keeps a damaged header from asking for all of the host's memory.
inline constexpr uint64_t kMaxEntryBytes = uint64_t{1} << 30;

struct DeviceCode {
  std::vector<std::string> ptx;     ///< One for each translation unit that has any.
  RegisterCounts registers;         ///< From the cubin for exactly this compute capability, if there is one.
  unsigned cubin_architecture = 0;  ///< Of the newest cubin, or 0.
};

/// Reads one of nvcc's fatbins. Of several PTX files it takes the newest that a GPU of this compute capability could
/// compile, or else the oldest. Throws Error.
[[nodiscard]] DeviceCode read_fatbin(std::string_view fatbin, unsigned compute_capability);

/// Reads what a program hands to __cudaRegisterFatBinary: a fatbin, several linked by -rdc, or clang's PTX text.
/// Throws Error.
[[nodiscard]] DeviceCode read_wrapper(const void* wrapper, unsigned compute_capability);

}  // namespace heddle::fatbin
