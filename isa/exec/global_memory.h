// The sparse backing store of global memory: the one place where its data lives.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace heddle::isa {

/// Set in the physical address of host memory, which kernels reach over the host link.
inline constexpr uint64_t kSystemPhysicalBit = uint64_t{1} << 47;

/// One allocation, to the byte.
struct Region {
  uint64_t address = 0;
  uint64_t bytes = 0;
  uint64_t physical = 0;      ///< What caches index.
  std::byte* data = nullptr;  ///< Null asks GlobalMemory::map for zeroed storage that costs only once touched.
};

class GlobalMemory {
 public:
  /// False if the region overlaps another or the host has no room for it.
  [[nodiscard]] bool map(Region region);
  /// False if no region starts there.
  bool unmap(uint64_t address);
  /// The region that holds all of [address, address + bytes), or null.
  [[nodiscard]] const Region* find(uint64_t address, uint64_t bytes) const;
  /// Explains a bad address by the nearest live or freed allocation.
  [[nodiscard]] std::string explain(uint64_t address, uint64_t bytes) const;
};

}  // namespace heddle::isa
