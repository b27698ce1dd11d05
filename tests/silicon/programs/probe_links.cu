// What lies between the SMs and the rest: a cluster's ports, the link to the host, and the choice of an SM for a block.
#include "probe.h"

constexpr int kClusterSms = 16;
constexpr int kRounds = 512;

__global__ void write_lines(uint4* data, unsigned* cycles) {
  uint4* own = data + blockIdx.x * 8192 + threadIdx.x;
  const long long start = clock64();
#pragma unroll 8
  for (unsigned i = 0; i < kRounds; ++i) __stcg(own + i % 8 * 1024, uint4{i, 0, 0, 0});
  __syncthreads();
  cycles[blockIdx.x] = cycles_since(start);
}

// The blocks of a CUDA cluster run on SMs of one GPC.
double bytes_per_cycle(unsigned sms) {
  Buffer<uint4> data(sms * 8192);
  Buffer<unsigned> cycles(sms);
  CHECK(cudaFuncSetAttribute(write_lines, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
  cudaLaunchAttribute cluster{cudaLaunchAttributeClusterDimension};
  cluster.val.clusterDim = {sms, 1, 1};
  const cudaLaunchConfig_t launch{sms, 1024, static_cast<size_t>(whole_sm(write_lines)), nullptr, &cluster, 1};
  for (int i = 0; i < 2; ++i) CHECK(cudaLaunchKernelEx(&launch, write_lines, data.get(), cycles.get()));
  finish();
  return sms * 16384.0 * kRounds / median(cycles.read());
}

__global__ void time_loads(const unsigned* host, const unsigned* device, int* extra_cycles) {
  const unsigned *far = host + 32 * blockIdx.x, *near = device + 32 * blockIdx.x;
  wait_for(load_from_l2(far + 8192));  // For the TLB.
  extra_cycles[blockIdx.x] = cycles_of([=] { return load_from_l2(far); }) -
                             best_of(3, [=] { return cycles_of([=] { return load_from_l2(near); }); });
}

double host_round_trip() {
  unsigned* host = nullptr;
  CHECK(cudaHostAlloc(&host, 65536, cudaHostAllocMapped));
  Buffer<unsigned> device(8192);
  Buffer<int> cycles(32);
  time_loads<<<32, 1>>>(host, device.get(), cycles.get());
  finish();
  return nanoseconds(median(cycles.read()));
}

__global__ void stay_unless_on(unsigned sm, unsigned cycles, unsigned* sms) {
  sms[blockIdx.x] = this_sm();
  if (this_sm() != sm) pause_for(cycles);
}

// They queue up behind a long kernel, so that the host's pace does not count.
double copy_nanoseconds(void* to, const void* from, size_t bytes, cudaStream_t stream) {
  constexpr int kCopies = 64;
  Buffer<unsigned> words(1);
  cudaEvent_t start, end;
  CHECK(cudaEventCreate(&start));
  CHECK(cudaEventCreate(&end));
  stay_unless_on<<<1, 1, 0, stream>>>(~0u, 4000000, words.get());
  CHECK(cudaEventRecord(start, stream));
  for (int i = 0; i < kCopies; ++i) CHECK(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
  CHECK(cudaEventRecord(end, stream));
  finish();
  float milliseconds = 0;
  CHECK(cudaEventElapsedTime(&milliseconds, start, end));
  return milliseconds * 1e6 / kCopies;
}

// Every SM but one is half full. Do four small blocks all go to the empty one?
bool goes_to_most_room(cudaStream_t first, cudaStream_t second) {
  const int sms = attribute(cudaDevAttrMultiProcessorCount);
  const unsigned empty = sms / 2;
  Buffer<unsigned> large(sms), small(4), waited(1);
  stay_unless_on<<<sms, 1024, 0, first>>>(empty, 4000000, large.get());
  stay_unless_on<<<1, 1, 0, second>>>(~0u, 400000, waited.get());
  stay_unless_on<<<4, 256, 0, second>>>(~0u, 400000, small.get());
  finish();
  return small.read() == std::vector<unsigned>(4, empty);
}

int main() {
  cudaStream_t first, second;
  CHECK(cudaStreamCreate(&first));
  CHECK(cudaStreamCreate(&second));
  const double one_sm = bytes_per_cycle(1);
  print_reading("sm.l1.link_width", one_sm);
  print_reading("interconnect.cluster_data_flits", bytes_per_cycle(kClusterSms) / one_sm);
  print_reading("pcie.latency_ns", host_round_trip());
  constexpr size_t kLongCopy = 64 << 20;
  Buffer<char> device(kLongCopy);
  void* host = nullptr;
  CHECK(cudaMallocHost(&host, kLongCopy));
  print_reading("pcie.copy_overhead_ns", copy_nanoseconds(device.get(), device.get() + 4, 4, first));
  const double to_host = copy_nanoseconds(host, device.get(), kLongCopy, first);
  print_reading("pcie.bandwidth", kLongCopy / std::min(to_host, copy_nanoseconds(device.get(), host, kLongCopy, first)));
  print_reading("gpu.copy_engines", attribute(cudaDevAttrAsyncEngineCount));
  std::printf("gpu.placement_policy = %s\n", goes_to_most_room(first, second) ? "most_room" : "round_robin");
}
