// CUB's radix sort of pairs, on the lowest byte of their keys.
#include <cub/device/device_radix_sort.cuh>

#include "common.h"

int main() {
  constexpr int kPairs = 6 << 20;
  Buffer<unsigned> keys(random_integers<unsigned>(kPairs, ~0u, 1)), values(random_integers<unsigned>(kPairs, ~0u, 2)),
      sorted_keys(kPairs), sorted_values(kPairs);
  size_t bytes = 0;
  const auto sort = [&](void* scratch) {
    CHECK(cub::DeviceRadixSort::SortPairs(scratch, bytes, keys.get(), sorted_keys.get(), values.get(),
                                          sorted_values.get(), kPairs, 0, 8));
  };
  sort(nullptr);
  sort(Buffer<char>(bytes).get());
  finish();
  print_digest("values", sorted_values.read());
}
