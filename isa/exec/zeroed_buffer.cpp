#include "isa/exec/zeroed_buffer.h"

#include <sys/mman.h>

#include <cstring>
#include <new>

namespace heddle::isa {
namespace {

constexpr size_t kSmallestMapping = size_t{64} << 10;
constexpr size_t kHugePageBytes = size_t{2} << 20;
constexpr std::align_val_t kAlignment{128};

}  // namespace

ZeroedBuffer::ZeroedBuffer(size_t bytes) : size_(bytes) {
  if (bytes < kSmallestMapping) {
    data_ = static_cast<std::byte*>(::operator new(bytes, kAlignment));
    std::memset(data_, 0, bytes);
    return;
  }
  void* mapping = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc();
  data_ = static_cast<std::byte*>(mapping);
}

ZeroedBuffer::~ZeroedBuffer() {
  if (size_ < kSmallestMapping) {
    ::operator delete(data_, kAlignment);
  } else {
    munmap(data_, size_);
  }
}

void ZeroedBuffer::expect_dense_use() const {
  if (size_ >= kHugePageBytes) madvise(data_, size_, MADV_HUGEPAGE);
}

}  // namespace heddle::isa
