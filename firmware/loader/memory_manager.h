// The allocator of the device's address space. It only keeps records; the Loader tells the device.
#pragma once

#include "firmware/loader/platform.h"
#include "firmware/loader/status.h"

namespace heddle::firmware {

enum class MemoryKind : uint8_t {
  kDevice,
  kManaged,  ///< The host's memory, at the host's address, but counted and timed as the device's.
  kHost,     ///< The host's memory, at the host's address, reached over the host link.
};

struct Allocation {
  uint64_t address = 0;
  uint64_t bytes = 0;
  uint64_t physical = 0;
  MemoryKind kind = MemoryKind::kDevice;
};

/// Addresses depend only on the order of the calls. Device addresses rise, with a gap after each allocation, so that
/// an overrun or a stale pointer finds nothing; they are reused only once the whole range has been handed out.
class MemoryManager {
 public:
  /// Above the address windows of the other spaces, and below where Linux puts programs, heaps and stacks.
  static constexpr uint64_t kFirstAddress = 0x2000'0000'0000;
  static constexpr uint64_t kEndAddress = 0x5000'0000'0000;
  static constexpr uint64_t kGapBytes = uint64_t{1} << 20;
  static constexpr uint64_t kPhysicalAlignment = 512;
  static constexpr uint64_t kHostPageBytes = 4096;

  explicit MemoryManager(Platform& platform) : platform_(platform) {}
  MemoryManager(const MemoryManager&) = delete;
  MemoryManager& operator=(const MemoryManager&) = delete;
  ~MemoryManager();

  /// Forgets every allocation.
  void reset(uint64_t capacity);
  Status allocate(uint64_t bytes, Allocation& allocation);
  /// Enters host memory, whose address, size and kind are given, and fills in its physical address.
  Status adopt(Allocation& allocation);
  Status release(uint64_t address);

  /// The allocation that holds all of [address, address + bytes), or null. Valid until the next change.
  [[nodiscard]] const Allocation* find(uint64_t address, uint64_t bytes = 1) const;
  [[nodiscard]] uint64_t capacity() const { return capacity_; }
  [[nodiscard]] uint64_t free_bytes() const { return capacity_ - used_; }

 private:
  [[nodiscard]] size_t first_ending_after(uint64_t address) const;
  [[nodiscard]] uint64_t free_range(uint64_t from, uint64_t bytes) const;
  [[nodiscard]] bool grow();
  Status enter(Allocation& allocation);

  Platform& platform_;
  Allocation* table_ = nullptr;  // By address.
  size_t count_ = 0;
  size_t table_room_ = 0;
  uint64_t capacity_ = 0;
  uint64_t used_ = 0;
  uint64_t next_address_ = kFirstAddress;
  uint64_t next_device_physical_ = 0;
  uint64_t next_host_physical_ = 0;
};

}  // namespace heddle::firmware
