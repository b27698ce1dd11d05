// The bookkeeping behind a kernel's malloc and free.
#pragma once

#include <cstdint>
#include <vector>

namespace heddle::isa {

/// First fit. The records live on the host, where a kernel's stray store cannot reach them.
class DeviceHeap {
 public:
  /// Hands out this range from now on. Naming another range than before forgets every allocation.
  void use(uint64_t address, uint64_t bytes);
  /// Aligned to 16 bytes, or 0 if there is no room.
  [[nodiscard]] uint64_t allocate(uint64_t bytes);
  /// False if no allocation starts there.
  [[nodiscard]] bool release(uint64_t address);

 private:
  struct Extent {
    uint64_t address = 0;
    uint64_t bytes = 0;  ///< In `used_`, 0 once it is released.
  };

  Extent range_;
  std::vector<Extent> free_;  ///< By address, like the next.
  std::vector<Extent> used_;
  uint64_t released_ = 0;  ///< Entries of `used_` that wait to be dropped together.
};

}  // namespace heddle::isa
