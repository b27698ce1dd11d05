// INT8 matrix product on tensor cores, with two stages and more than one wave.
#include "tiles.h"

int main() {
  constexpr int kM = 2560, kN = 2048, kK = 2560;
  run_staged_product<int, 2>(Buffer<int8_t>(random_integers<int8_t>(kM * kK, 256, 1)),
                             Buffer<int8_t>(random_integers<int8_t>(kN * kK, 256, 2)), kM, kN, kK);
}
