// Integer work of uneven length: Collatz steps in 64 bits, and trial division. Argument: numbers.
#include "common.h"

__global__ void collatz(int* steps) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  int count = 0;
  for (unsigned long long x = i + 1; x != 1; ++count) x = x % 2 ? 3 * x + 1 : x / 2;
  steps[i] = count;
}

__global__ void least_factor(int* factor) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x, number = 2 * i + 3;
  int divisor = 3;
  while (divisor * divisor <= number && number % divisor != 0) divisor += 2;
  factor[i] = divisor * divisor <= number ? divisor : number;
}

int main(int argc, char** argv) {
  const int n = argument(argc, argv, 1, 65536);
  Buffer<int> steps(n), factor(n);
  collatz<<<n / 128, 128>>>(steps.get());
  least_factor<<<n / 128, 128>>>(factor.get());
  finish();
  print_digest("steps", steps.read());
  print_digest("factor", factor.read());
}
