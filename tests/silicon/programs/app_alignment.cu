// Edit distances of many pairs of strings, a block for each pair, one anti-diagonal at a time. Argument: pairs.
#include "common.h"

constexpr int kLength = 96;

__global__ void edit_distance(const char* left, const char* right, int* distance) {
  __shared__ int diagonal[3][kLength + 1];
  __shared__ char text[kLength];
  const int row = threadIdx.x + 1;
  const char mine = left[blockIdx.x * kLength + threadIdx.x];
  text[threadIdx.x] = right[blockIdx.x * kLength + threadIdx.x];
  if (row == 1) diagonal[0][0] = 0, diagonal[1][0] = diagonal[1][1] = 1;
  __syncthreads();
  for (int sum = 2; sum <= 2 * kLength; ++sum) {
    int* const now = diagonal[sum % 3];
    const int *last = diagonal[(sum - 1) % 3], *before = diagonal[(sum - 2) % 3];
    const int column = sum - row;
    if (column >= 1 && column <= kLength) {
      now[row] = min(min(last[row - 1], last[row]) + 1, before[row - 1] + (mine != text[column - 1]));
    } else if (column == 0) {
      now[row] = row;
    }
    if (row == 1) now[0] = sum;
    __syncthreads();
  }
  if (row == kLength) distance[blockIdx.x] = diagonal[2 * kLength % 3][kLength];
}

int main(int argc, char** argv) {
  const int n = argument(argc, argv, 1, 400);
  Buffer<char> left(random_integers<char>(n * kLength, 4, 1)), right(random_integers<char>(n * kLength, 4, 2));
  Buffer<int> distance(n);
  edit_distance<<<n, kLength>>>(left.get(), right.get(), distance.get());
  finish();
  print_digest("distance", distance.read());
}
