// Each thread sorts a short list of its own by insertion, and keeps the median. Argument: lists.
#include "common.h"

constexpr int kLength = 25;

__global__ void sort_lists(const int* lists, int* medians, int n) {
  const int list = blockIdx.x * blockDim.x + threadIdx.x;
  if (list >= n) return;
  int sorted[kLength];
  for (int i = 0; i < kLength; ++i) {
    const int value = lists[i * n + list];
    int at = i;
    for (; at > 0 && sorted[at - 1] > value; --at) sorted[at] = sorted[at - 1];
    sorted[at] = value;
  }
  medians[list] = sorted[kLength / 2];
}

int main(int argc, char** argv) {
  const int n = argument(argc, argv, 1, 70000);
  Buffer<int> lists(random_integers<int>(n * kLength, 1000, 1)), medians(n);
  sort_lists<<<(n + 255) / 256, 256>>>(lists.get(), medians.get(), n);
  finish();
  print_digest("medians", medians.read());
}
