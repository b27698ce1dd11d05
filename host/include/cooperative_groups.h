// The common cooperative groups: a block, the tiles of a warp, and the grid of a cooperative launch.
#pragma once

#include "cuda_runtime.h"

namespace cooperative_groups {

class thread_block {
 public:
  HEDDLE_DEVICE void sync() { __syncthreads(); }
  HEDDLE_DEVICE unsigned num_threads() { return blockDim.x * blockDim.y * blockDim.z; }
  HEDDLE_DEVICE unsigned size() { return num_threads(); }
  HEDDLE_DEVICE unsigned thread_rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
  HEDDLE_DEVICE dim3 group_index() { return blockIdx; }
  HEDDLE_DEVICE dim3 thread_index() { return threadIdx; }
  HEDDLE_DEVICE dim3 dim_threads() { return blockDim; }
  HEDDLE_DEVICE dim3 group_dim() { return blockDim; }
};

template <unsigned kSize, class Parent = void>
class thread_block_tile {
  static_assert(kSize <= 32 && (kSize & (kSize - 1)) == 0, "Heddle's tiles are a power of two, and within a warp");

 public:
  HEDDLE_DEVICE_METHOD explicit thread_block_tile(unsigned parent_size) : parent_size_(parent_size) {}
  template <class Other>
  HEDDLE_DEVICE_METHOD thread_block_tile(const thread_block_tile<kSize, Other>& other)
      : parent_size_(other.meta_group_size() * kSize) {}

  HEDDLE_DEVICE void sync() { __syncwarp(mask()); }
  HEDDLE_DEVICE constexpr unsigned num_threads() { return kSize; }
  HEDDLE_DEVICE constexpr unsigned size() { return kSize; }
  HEDDLE_DEVICE unsigned thread_rank() { return thread_block::thread_rank() % kSize; }
  HEDDLE_DEVICE_METHOD unsigned meta_group_size() const { return (parent_size_ + kSize - 1) / kSize; }
  HEDDLE_DEVICE_METHOD unsigned meta_group_rank() const { return thread_block::thread_rank() % parent_size_ / kSize; }

  HEDDLE_DEVICE int any(int predicate) { return __any_sync(mask(), predicate); }
  HEDDLE_DEVICE int all(int predicate) { return __all_sync(mask(), predicate); }
  HEDDLE_DEVICE unsigned ballot(int predicate) { return (__ballot_sync(mask(), predicate) & mask()) >> first_lane(); }

#define HEDDLE_TILE_SHUFFLE(name)                       \
  template <class T>                                    \
  HEDDLE_DEVICE T name(T value, int lane) {             \
    return __##name##_sync(mask(), value, lane, kSize); \
  }
  HEDDLE_TILE_SHUFFLE(shfl)
  HEDDLE_TILE_SHUFFLE(shfl_up)
  HEDDLE_TILE_SHUFFLE(shfl_down)
  HEDDLE_TILE_SHUFFLE(shfl_xor)
#undef HEDDLE_TILE_SHUFFLE

 private:
  HEDDLE_DEVICE unsigned first_lane() { return thread_block::thread_rank() % 32 / kSize * kSize; }
  HEDDLE_DEVICE unsigned mask() { return ~0u >> (32 - kSize) << first_lane(); }

  unsigned parent_size_;
};

class grid_group {
 public:
  HEDDLE_DEVICE bool is_valid() { return workspace() != nullptr; }
  HEDDLE_DEVICE unsigned long long num_blocks() { return 1ull * gridDim.x * gridDim.y * gridDim.z; }
  HEDDLE_DEVICE unsigned long long block_rank() {
    return (1ull * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  }
  HEDDLE_DEVICE unsigned long long num_threads() { return num_blocks() * thread_block::size(); }
  HEDDLE_DEVICE unsigned long long size() { return num_threads(); }
  HEDDLE_DEVICE unsigned long long thread_rank() {
    return block_rank() * thread_block::size() + thread_block::thread_rank();
  }

  /// The blocks' arrivals add up to 2^31, so the counter's top bit flips when the last one comes.
  HEDDLE_DEVICE void sync() {
    if (!is_valid()) __trap();
    __syncthreads();
    if (thread_block::thread_rank() == 0) {
      unsigned* counter = workspace() + 1;
      __threadfence();
      const unsigned before = atomicAdd(counter, block_rank() == 0 ? 0x80000001u - unsigned(num_blocks()) : 1u);
      while (int(before ^ *static_cast<volatile unsigned*>(counter)) >= 0) continue;
      __threadfence();
    }
    __syncthreads();
  }

 private:
  /// Null unless the launch is cooperative.
  HEDDLE_DEVICE unsigned* workspace() {
    unsigned high, low;
    asm("mov.u32 %0, %%envreg1; mov.u32 %1, %%envreg2;" : "=r"(high), "=r"(low));
    return reinterpret_cast<unsigned*>(size_t(high) << 32 | low);
  }
};

HEDDLE_DEVICE thread_block this_thread_block() { return {}; }
HEDDLE_DEVICE grid_group this_grid() { return {}; }

template <unsigned kSize, class Parent>
HEDDLE_DEVICE thread_block_tile<kSize, Parent> tiled_partition(const Parent& parent) {
  return thread_block_tile<kSize, Parent>(parent.size());
}

template <class Group>
HEDDLE_DEVICE void sync(const Group& group) {
  group.sync();
}

}  // namespace cooperative_groups
