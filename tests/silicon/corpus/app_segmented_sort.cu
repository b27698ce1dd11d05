// CUB's radix sort of pairs within segments of uneven lengths, on five bits.
#include <cub/device/device_segmented_radix_sort.cuh>

#include "common.h"

int main() {
  constexpr int kSegments = 400;
  std::vector<int> starts{0};
  for (const int length : random_integers<int>(kSegments, 12000, 1)) starts.push_back(starts.back() + 1000 + length);
  const int count = starts.back();
  Buffer<int> offsets(starts);
  Buffer<unsigned> keys(random_integers<unsigned>(count, ~0u, 2)), values(random_integers<unsigned>(count, ~0u, 3));
  Buffer<unsigned> sorted_keys(count), sorted_values(count);
  size_t bytes = 0;
  const auto sort = [&](void* scratch) {
    CHECK(cub::DeviceSegmentedRadixSort::SortPairs(scratch, bytes, keys.get(), sorted_keys.get(), values.get(),
                                                   sorted_values.get(), count, kSegments, offsets.get(),
                                                   offsets.get() + 1, 0, 5));
  };
  sort(nullptr);
  Buffer<char> scratch(bytes);
  sort(scratch.get());
  finish();
  print_digest("values", sorted_values.read());
}
