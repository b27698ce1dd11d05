// Whether warps that have exited make room for new blocks while the rest of their own still run.
#include "probe.h"

// Only the first warp of a block stays.
__global__ void linger(int* resident, int* most) {
  if (threadIdx.x != 0) return;
  atomicMax(most, atomicAdd(resident + this_sm(), 1) + 1);
  pause_for(100000);
  atomicSub(resident + this_sm(), 1);
}

int main() {
  const int sms = attribute(cudaDevAttrMultiProcessorCount);
  Buffer<int> resident(sms), most(1);
  int whole_blocks = 0;
  CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&whole_blocks, linger, 256, 0));
  linger<<<sms * 40, 256>>>(resident.get(), most.get());
  finish();
  print_reading("most blocks of 8 warps in an SM", most.read()[0]);
  std::printf("sm.frees_exited_warps = %s\n", most.read()[0] > whole_blocks ? "true" : "false");
}
