// FP16 matrix product on tensor cores, with three stages of asynchronous copies.
#include "tiles.h"

int main() {
  constexpr int kM = 1408, kN = 1536, kK = 4096;
  run_staged_product<float, 3>(Buffer<__half>(random_halves(kM * kK, 1)), Buffer<__half>(random_halves(kN * kK, 2)), kM,
                               kN, kK);
}
