// A tall FP16 product on tensor cores, as in a vocabulary's projection, with four stages of asynchronous copies.
#include "tiles.h"

int main() {
  constexpr int kRows = 256, kColumns = 16896, kDepth = 1280;
  Buffer<__half> a(random_halves(kRows * kDepth, 1)), b(random_halves(kColumns * kDepth, 2));
  run_staged_product<float, 4>(a, b, kRows, kColumns, kDepth);
}
