// Grey levels from colour bytes, then a 3x3 median with a small sorted array. Argument: side.
#include "common.h"

__global__ void grey(const unsigned char* colour, unsigned char* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = (77 * colour[3 * i] + 150 * colour[3 * i + 1] + 29 * colour[3 * i + 2]) >> 8;
}

__global__ void median(const unsigned char* in, unsigned char* out, int n) {
  const int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  int window[9];
  for (int k = 0; k < 9; ++k) window[k] = in[min(max(y + k / 3 - 1, 0), n - 1) * n + min(max(x + k % 3 - 1, 0), n - 1)];
  for (int i = 0; i < 5; ++i) {
    for (int j = i + 1; j < 9; ++j) {
      const int low = min(window[i], window[j]);
      window[j] = max(window[i], window[j]), window[i] = low;
    }
  }
  out[y * n + x] = window[4];
}

int main(int argc, char** argv) {
  const int n = argument(argc, argv, 1, 1280);
  Buffer<unsigned char> colour(random_integers<unsigned char>(3 * n * n, 256, 1)), levels(n * n), out(n * n);
  grey<<<n * n / 256, 256>>>(colour.get(), levels.get(), n * n);
  median<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(levels.get(), out.get(), n);
  finish();
  print_digest("out", out.read());
}
