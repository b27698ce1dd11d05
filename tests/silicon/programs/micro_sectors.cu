// How many requests for scattered lines L2 serves, by which sectors they want and whether a write fills them.
#include "common.h"

constexpr unsigned kLines = 1 << 14;

// Each `lanes` lanes share a line, in which they are `stride` words apart.
template <bool Writes>
__global__ void touch(unsigned* data, unsigned lanes, unsigned stride, int rounds) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned hash = (thread / lanes + 1) * 2654435761u, sum = 0;
  hash = (hash ^ hash >> 15) * 2246822519u;
#pragma unroll 8
  for (int i = 0; i < rounds; ++i) {
    hash = hash * 1664525u + 1013904223u;
    unsigned* const word = data + (hash >> 9) % kLines * 32 + thread % lanes * stride;
    if (Writes) {
      __stcg(word, 0);
    } else {
      sum += __ldcg(word);
    }
  }
  if (sum) *data = sum;
}

int main() {
  Buffer<unsigned> data(kLines * 32);
  const auto run = [&](bool writes, unsigned lanes, unsigned stride, const char* sectors) {
    (writes ? touch<true> : touch<false>)<<<132, 512>>>(data.get(), lanes, stride, (writes ? 4 : 12) * lanes);
    finish(), std::printf("%s %s\n", writes ? "writes of" : "reads of", sectors);
  };
  run(false, 1, 0, "one sector");
  run(false, 2, 8, "two sectors side by side");
  run(false, 2, 16, "two sectors apart");
  run(false, 4, 8, "four sectors");
  run(true, 1, 0, "part of one sector");
  run(true, 2, 16, "parts of two sectors apart");
  run(true, 4, 8, "parts of four sectors");
  run(true, 8, 1, "one sector");
  run(true, 16, 1, "two sectors");
  run(true, 32, 1, "four sectors");
}
