// Finds where each 8x8 patch of a frame has moved to, a thread for each shift. Argument: side.
#include "common.h"

constexpr int kPatch = 8, kShifts = 16, kWindow = kPatch + kShifts;

__global__ void match_patches(const uint8_t* before, const uint8_t* after, unsigned* moves, int pitch) {
  __shared__ uint8_t patch[kPatch][kPatch], window[kWindow][kWindow];
  __shared__ unsigned best;
  const int x = threadIdx.x, y = threadIdx.y, t = y * kShifts + x, corner = (blockIdx.y * pitch + blockIdx.x) * kPatch;
  if (t == 0) best = ~0u;
  if (x < kPatch && y < kPatch) patch[y][x] = before[corner + y * pitch + x];
  for (int i = t; i < kWindow * kWindow; i += kShifts * kShifts)
    window[i / kWindow][i % kWindow] = after[corner + i / kWindow * pitch + i % kWindow];
  __syncthreads();
  unsigned difference = 0;
  for (int row = 0; row < kPatch; ++row) {
    for (int column = 0; column < kPatch; ++column) difference += abs(patch[row][column] - window[y + row][x + column]);
  }
  atomicMin(&best, difference << 8 | t);
  __syncthreads();
  if (t == 0) moves[blockIdx.y * gridDim.x + blockIdx.x] = best;
}

int main(int argc, char** argv) {
  const int n = argument(argc, argv, 1, 352), pitch = n + kShifts, patches = n / kPatch;
  Buffer<uint8_t> before(random_integers<uint8_t>(pitch * pitch, 256, 1));
  Buffer<uint8_t> after(random_integers<uint8_t>(pitch * pitch, 256, 2));
  Buffer<unsigned> moves(patches * patches);
  match_patches<<<dim3(patches, patches), dim3(kShifts, kShifts)>>>(before.get(), after.get(), moves.get(), pitch);
  finish();
  print_digest("moves", moves.read());
}
