// What scattered global accesses cost in L1, on the way to L2, and at one L2 slice.
#include "common.h"

// Each lane has a fixed word of a window, and the window moves on by `step` words a round.
template <class T, bool PastL1>
__global__ void gather(const T* in, const unsigned* place, unsigned* out, unsigned step, unsigned mask, int rounds) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned at = place[threadIdx.x % 32] + thread / 32 * step * 7, sum = 0;
#pragma unroll 8
  for (int i = 0; i < rounds; ++i, at += step) sum += PastL1 ? __ldcg(in + (at & mask)) : in[at & mask];
  if (sum) *out = sum;
}

template <class T>
__global__ void scatter(T* out, const unsigned* place, unsigned step, unsigned mask, int rounds) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned at = place[threadIdx.x % 32] + thread / 32 * step * 7;
#pragma unroll 8
  for (int i = 0; i < rounds; ++i, at += step) out[at & mask] = T{};
}

template <class Place>
std::vector<unsigned> lanes(Place place) {
  std::vector<unsigned> words(32);
  for (unsigned lane = 0; lane < 32; ++lane) words[lane] = place(lane);
  return words;
}

int main() {
  Buffer<unsigned> data(1 << 24), out(1);
  const auto done = [](const char* what, int detail) { finish(), std::printf("%s %d\n", what, detail); };
  const auto spread = [](unsigned lines) { return lanes([=](unsigned l) { return l * lines / 32 * 32 + l; }); };
  const auto stride = [](unsigned words) { return lanes([=](unsigned l) { return l * words; }); };

  for (int lines : {1, 2, 4, 8, 16, 32}) {
    gather<unsigned, false><<<1, 1024>>>(data.get(), Buffer<unsigned>(spread(lines)).get(), out.get(), 32, 8191, 256);
    done("L1 hits in different banks, lines", lines);
  }
  for (int words : {0, 4, 16, 65, 129}) {
    gather<unsigned, false><<<1, 1024>>>(data.get(), Buffer<unsigned>(stride(words)).get(), out.get(), 32, 8191, 256);
    done("L1 hits, stride", words);
  }
  gather<unsigned, false><<<1, 1024>>>(data.get(), Buffer<unsigned>(random_integers<unsigned>(32, 8192, 1)).get(), out.get(), 32, 8191, 256);
  done("L1 hits, random words of", 8192);
  for (int words : {1, 8, 33}) {
    gather<unsigned, true><<<1, 1024>>>(data.get(), Buffer<unsigned>(stride(words)).get(), out.get(), 32, 65535, 256);
    done("one SM reads L2, stride", words);
  }
  for (int words : {1, 33}) {
    gather<unsigned, true><<<264, 1024>>>(data.get(), Buffer<unsigned>(stride(words)).get(), out.get(), 32 * 37, (1 << 19) - 1, 256 / (words == 1 ? 2 : 16));
    done("all SMs read L2, stride", words);
  }
  gather<unsigned, true><<<132, 256>>>(data.get(), Buffer<unsigned>(stride(0)).get(), out.get(), 32, 0, 32);
  done("all SMs read the same words,", 1);
  gather<unsigned, true><<<132, 256>>>(data.get(), Buffer<unsigned>(stride(1)).get(), out.get(), 32, 31, 32);
  done("all SMs read the same words,", 32);
  gather<unsigned, false><<<264, 1024>>>(data.get(), Buffer<unsigned>(random_integers<unsigned>(32, 1 << 24, 2)).get(), out.get(), 32 * 1021, (1 << 24) - 1, 2);
  done("all SMs read DRAM, random words of MiB", 64);

  for (int words : {0, 8, 33}) {
    scatter<<<1, 1024>>>(data.get(), Buffer<unsigned>(stride(words)).get(), 32, 65535, 64);
    done("one SM writes, stride", words);
  }
  scatter<<<132, 256>>>(data.get(), Buffer<unsigned>(stride(0)).get(), 32, 0, 32);
  done("all SMs write the same words,", 1);
  for (int words : {1, 2, 33, 2048}) {
    scatter<<<264, 1024>>>(data.get(), Buffer<unsigned>(stride(words)).get(), 32 * 37, (1 << 20) - 1, words <= 2 ? 64 : 8);
    done("all SMs write L2, stride", words);
  }
  scatter<<<264, 1024>>>(reinterpret_cast<uint4*>(data.get()), Buffer<unsigned>(stride(1)).get(), 32 * 37, (1 << 18) - 1, 16);
  done("all SMs write L2, bytes", 16);
}
