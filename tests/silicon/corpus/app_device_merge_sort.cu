// CUB's merge sort of a device's array of doubles, largest first.
#include <cub/device/device_merge_sort.cuh>

#include "common.h"

struct Larger {
  __device__ bool operator()(double a, double b) const { return a > b; }
};

int main() {
  constexpr int kCount = 8000;
  Buffer<double> keys(random_integers<double>(kCount, 1 << 30, 1));
  size_t bytes = 0;
  CHECK(cub::DeviceMergeSort::SortKeys(nullptr, bytes, keys.get(), kCount, Larger{}));
  Buffer<char> scratch(bytes);
  CHECK(cub::DeviceMergeSort::SortKeys(scratch.get(), bytes, keys.get(), kCount, Larger{}));
  finish();
  print_digest("keys", keys.read());
}
