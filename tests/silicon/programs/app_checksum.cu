// The CRC-32 of many short packets, a thread for each, through a table in shared memory. Argument: packets.
#include "common.h"

__global__ void checksum(const uint32_t* packets, uint32_t* sums, int count, int words) {
  __shared__ uint32_t table[256];
  uint32_t entry = threadIdx.x;
  for (int bit = 0; bit < 8; ++bit) entry = entry >> 1 ^ (entry & 1 ? 0xedb88320u : 0);
  table[threadIdx.x] = entry;
  __syncthreads();
  const int packet = blockIdx.x * blockDim.x + threadIdx.x;
  if (packet >= count) return;
  uint32_t crc = ~0u;
  for (int word = 0; word < words; ++word) {
    crc ^= packets[packet * words + word];
    for (int byte = 0; byte < 4; ++byte) crc = table[crc & 255] ^ crc >> 8;
  }
  sums[packet] = ~crc;
}

int main(int argc, char** argv) {
  const int count = argument(argc, argv, 1, 100000), words = 24;
  Buffer<uint32_t> packets(random_integers<uint32_t>(count * words, ~0u, 1)), sums(count);
  checksum<<<(count + 255) / 256, 256>>>(packets.get(), sums.get(), count, words);
  finish();
  print_digest("sums", sums.read());
}
