// Which SMs get the blocks of a grid that just fills the GPU.
#include "probe.h"

__global__ void note_sm(unsigned* sms) {
  sms[blockIdx.x] = this_sm();
  pause_for(50000);
}

int main() {
  const int blocks = 8 * attribute(cudaDevAttrMultiProcessorCount);
  Buffer<unsigned> out(blocks);
  // A process's first launch starts slowly, in another order.
  for (int launch = 0; launch < 2; ++launch) note_sm<<<blocks, 256>>>(out.get());
  finish();
  const std::vector<unsigned> sms = out.read();
  for (const int first : {7, 12, 40, 76, 100, 139}) {
    std::printf("blocks beside %d =", first);
    for (int block = 0; block < blocks; ++block) {
      if (sms[block] == sms[first]) std::printf(" %d", block);
    }
    std::printf("\n");
  }
}
