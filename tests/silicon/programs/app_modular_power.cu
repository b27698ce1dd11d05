// Fermat's test of many odd numbers, by repeated squaring with 64-bit remainders. Argument: numbers.
#include "common.h"

__global__ void fermat(uint8_t* passes, unsigned first, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  const uint64_t modulus = first + 2 * i;
  uint64_t power = 1, base = 2;
  for (uint64_t exponent = modulus - 1; exponent != 0; exponent /= 2) {
    if (exponent % 2 != 0) power = power * base % modulus;
    base = base * base % modulus;
  }
  passes[i] = power == 1;
}

int main(int argc, char** argv) {
  const int count = argument(argc, argv, 1, 70000);
  Buffer<uint8_t> passes(count);
  fermat<<<(count + 127) / 128, 128>>>(passes.get(), 1000000001, count);
  finish();
  print_digest("passes", passes.read());
}
