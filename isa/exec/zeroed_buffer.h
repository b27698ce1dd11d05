// Storage for simulated memories.
#pragma once

#include <cstddef>
#include <utility>

namespace heddle::isa {

/// Zero-filled bytes, aligned to a register row. A large buffer costs only the pages that get touched.
class ZeroedBuffer {
 public:
  ZeroedBuffer() = default;
  /// Throws std::bad_alloc.
  explicit ZeroedBuffer(size_t bytes);
  ZeroedBuffer(ZeroedBuffer&& other) noexcept
      : data_(std::exchange(other.data_, nullptr)), size_(std::exchange(other.size_, 0)) {}
  ZeroedBuffer& operator=(ZeroedBuffer&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~ZeroedBuffer();

  [[nodiscard]] std::byte* data() const { return data_; }
  [[nodiscard]] size_t size() const { return size_; }
  /// Says that whoever touches a byte will touch its neighbours, so huge pages would waste nothing.
  void expect_dense_use() const;

 private:
  std::byte* data_ = nullptr;
  size_t size_ = 0;
};

}  // namespace heddle::isa
