// Host memory that a GPU may map.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <new>

namespace heddle::driver {

/// Zeroed pages, which cost only once touched.
class HostPages {
 public:
  /// Throws std::bad_alloc.
  explicit HostPages(size_t bytes) : mapped_bytes_(bytes + kSparePageBytes) {
    if (mapped_bytes_ < bytes) throw std::bad_alloc();
    data_ = mmap(nullptr, mapped_bytes_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (data_ == MAP_FAILED) throw std::bad_alloc();
  }
  HostPages(const HostPages&) = delete;
  HostPages& operator=(const HostPages&) = delete;
  ~HostPages() { munmap(data_, mapped_bytes_); }

  [[nodiscard]] void* data() const { return data_; }
  [[nodiscard]] uint64_t address() const { return reinterpret_cast<uintptr_t>(data_); }

 private:
  /// Keeps two allocations from touching, so that a kernel that overruns one faults.
  static constexpr size_t kSparePageBytes = 4096;

  size_t mapped_bytes_;
  void* data_ = nullptr;
};

}  // namespace heddle::driver
