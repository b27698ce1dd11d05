// The strength of edges in an image of bytes. Argument: side.
#include "common.h"

__global__ void sobel(const uint8_t* in, uint8_t* out, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1) return;
  const auto at = [&](int dx, int dy) -> int { return in[(y + dy) * n + x + dx]; };
  const int across = at(1, -1) + 2 * at(1, 0) + at(1, 1) - at(-1, -1) - 2 * at(-1, 0) - at(-1, 1);
  const int down = at(-1, 1) + 2 * at(0, 1) + at(1, 1) - at(-1, -1) - 2 * at(0, -1) - at(1, -1);
  out[y * n + x] = min(255, static_cast<int>(sqrtf(across * across + down * down)));
}

int main(int argc, char** argv) {
  const int n = argument(argc, argv, 1, 1408);
  Buffer<uint8_t> in(random_integers<uint8_t>(n * n, 64, 1)), out(n * n);
  sobel<<<dim3((n + 31) / 32, (n + 7) / 8), dim3(32, 8)>>>(in.get(), out.get(), n);
  finish();
  print_digest("edges", out.read());
}
