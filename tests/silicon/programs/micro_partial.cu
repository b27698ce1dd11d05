// How many lines with partly written sectors L2 keeps before it fills them from DRAM, and what that costs.
#include "common.h"

// Each `lanes` lanes write 8 bytes to as many sectors of a line. Each further pass takes the line's next sector.
__global__ void scatter(uint2* data, unsigned lines, unsigned lanes, unsigned passes) {
  for (unsigned pass = 0; pass < passes; ++pass)
    for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < lines * lanes; i += gridDim.x * blockDim.x)
      data[(i / lanes + pass * 7777) % lines * 4099 % lines * 16 + (i % lanes + pass) * 4] = {i, 0};
}

int main() {
  Buffer<uint2> data(4 << 20);
  const auto run = [&](unsigned mib, unsigned lanes, unsigned passes) {
    scatter<<<128, 256>>>(data.get(), mib << 13, lanes, passes);
    finish(), std::printf("%u MiB, %u sectors of each line in each of %u passes\n", mib, lanes, passes);
  };
  for (const unsigned mib : {4, 16, 32}) run(mib, 1, 1);
  run(16, 4, 1);
  run(12, 1, 4);
}
