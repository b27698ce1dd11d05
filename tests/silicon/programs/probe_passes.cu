// How fast one warp alone gets the passes of its loads, and the words of a wide one.
#include "probe.h"

constexpr int kLoads = 16, kRounds = 64;

// Each round waits for the last. Lanes are `stride` elements apart.
template <class Element, int kCount, bool kShared>
__global__ void rounds(const Element* global, int stride, int zero, unsigned* cycles) {
  __shared__ Element shared[2048];
  const Element* at = (kShared ? shared : global) + threadIdx.x * stride;
  *cycles = best_of(2, [&] {
    return cycles_of([&] {
#pragma unroll 1
      for (int round = 0; round < kRounds; ++round) {
        unsigned all = 0;
#pragma unroll
        for (int load = 0; load < kCount; ++load) {
          const Element element = at[load * 32];
          for (int word = 0; word < sizeof(Element) / 4; ++word) all ^= reinterpret_cast<const unsigned*>(&element)[word];
        }
        at += all & zero;
      }
      return static_cast<unsigned>(reinterpret_cast<size_t>(at));
    });
  });
}

template <class Element, int kCount, bool kShared>
double time_round(int stride) {
  Buffer<Element> global(2048);
  Buffer<unsigned> cycles(1);
  rounds<Element, kCount, kShared><<<1, 32>>>(global.get(), stride, 0, cycles.get());
  finish();
  return static_cast<double>(cycles.read()[0]) / kRounds;
}

int main() {
  print_reading("sm.lsu.warp_pass_cycles",
                (time_round<unsigned, kLoads, true>(32) - time_round<unsigned, 1, true>(32)) / (kLoads - 1) / 32);
  print_reading("a pass over L1's banks", (time_round<unsigned, 1, false>(32) - time_round<unsigned, 1, false>(1)) / 31);
  print_reading("three more words from shared memory", time_round<uint4, 1, true>(1) - time_round<unsigned, 1, true>(1));
  print_reading("three more words from L1", time_round<uint4, 1, false>(1) - time_round<unsigned, 1, false>(1));
}
