// Unfolds patches of an image into columns, with an index decoded by division. Argument: channels.
#include "common.h"

__global__ void unfold(const float* image, float* columns, int count, int side, int patch) {
  const int at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at >= count) return;
  const int x = at % side, y = at / side % side, row = at / (side * side);
  const int from_x = x + row % patch - patch / 2, from_y = y + row / patch % patch - patch / 2;
  const bool inside = from_x >= 0 && from_x < side && from_y >= 0 && from_y < side;
  columns[at] = inside ? image[(row / (patch * patch) * side + from_y) * side + from_x] : 0;
}

int main(int argc, char** argv) {
  const int channels = argument(argc, argv, 1, 64), side = 56, patch = 3, count = channels * patch * patch * side * side;
  Buffer<float> image(random_eighths(channels * side * side, 1)), columns(count);
  unfold<<<(count + 511) / 512, 512>>>(image.get(), columns.get(), count, side, patch);
  finish();
  print_digest("columns", columns.read());
}
