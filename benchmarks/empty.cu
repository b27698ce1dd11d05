// What a simulation costs before it has anything to do.
__global__ void empty() {}

int main() {
  empty<<<1, 32>>>();
  return cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
}
