// What waits for a miss in L2, and what a store does to the other partition's copy.
#include "probe.h"

constexpr int kTrials = 512;
constexpr int kStride = (8192 + 512) / 4;  // A line and the next are in one slice.
constexpr int kTrialNs = 8192, kHitNs = 64;

struct Trial {
  int miss, neighbour, stranger, reread;
};

__device__ unsigned long long nanosecond() {
  unsigned long long now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

__device__ unsigned long long first_trial;
__global__ void set_start() { first_trial = (nanosecond() / kTrialNs + 40) * kTrialNs; }

__global__ void evict(const uint4* words, unsigned* sum) {
  if (words[size_t{blockIdx.x} * blockDim.x + threadIdx.x].x == 1) ++*sum;
}

// SM 0 misses on half a line. A little later SM 1 hits on the next line, and another warp of SM 0 on a line of another
// slice. In between, or long after, `writer` stores to the other half. In the end SM 0 reads its half again.
// The SMs in the mask `crowd` hit as SM 1 does.
__global__ void race(unsigned* data, unsigned writer, int store_ns, unsigned crowd, Trial* trials) {
  enum { kMiss, kStranger, kStore, kNeighbour };
  const unsigned role = threadIdx.x / 32;
  const unsigned sms = role == kStore ? 1 << writer : role == kNeighbour ? crowd | 2 : 1;
  if (threadIdx.x % 32 != 0 || this_sm() >= 32 || (sms >> this_sm() & 1) == 0) return;
  const unsigned long long start = first_trial;
  for (int trial = 0; trial < kTrials; ++trial) {
    unsigned* const line = data + trial * kStride;
    const auto wait_until = [&](int ns) {
      while (nanosecond() < start + trial * kTrialNs + ns) continue;
    };
    const auto time = [&](int ns, int word) {
      wait_until(ns);
      return cycles_of([=] { return __ldcg(line + word); });
    };
    if (role == kStore) {
      wait_until(2048 + store_ns);
      __stcg(reinterpret_cast<uint4*>(line), {});
    } else if (role == kMiss) {
      const int miss = time(2048, 16);
      trials[trial].reread = time(6144, 16);
      trials[trial].miss = miss;
    } else {
      const int word = role == kNeighbour ? 32 : 1088;
      wait_for(time(0, word));
      const int cycles = time(2048 + kHitNs, word);
      if (this_sm() < 2) (role == kNeighbour ? trials[trial].neighbour : trials[trial].stranger) = cycles;
    }
  }
}

int main() {
  constexpr size_t kEvictingWords = 256 << 20 >> 4;
  Buffer<unsigned> data(kTrials * kStride);
  Buffer<uint4> other(kEvictingWords);
  Buffer<Trial> buffer(kTrials);
  // Those of the lines whose home is in SM 0's partition, and of the rest.
  const auto run = [&](unsigned writer, int store_ns, unsigned crowd = 0) {
    evict<<<kEvictingWords / 256, 256>>>(other.get(), data.get());
    set_start<<<1, 1>>>();
    race<<<attribute(cudaDevAttrMultiProcessorCount), 128, whole_sm(race)>>>(
        data.get(), writer, store_ns, crowd, buffer.get());
    finish();
    std::vector<Trial> trials = buffer.read();
    std::sort(trials.begin(), trials.end(), [](Trial a, Trial b) { return a.miss < b.miss; });
    return std::pair(std::vector(trials.begin(), trials.begin() + kTrials / 3),
                     std::vector(trials.end() - kTrials / 3, trials.end()));
  };
  const auto lag = [](const std::vector<Trial>& trials, int Trial::*hit) {
    std::vector<double> cycles;
    for (const Trial& trial : trials) cycles.push_back(kHitNs / nanoseconds(1) + trial.*hit - trial.miss);
    return median(cycles);
  };
  const auto reread = [](const std::vector<Trial>& trials) {
    std::vector<int> cycles;
    for (const Trial& trial : trials) cycles.push_back(trial.reread);
    return median(cycles);
  };

  const auto [near, far] = run(1, 2048);
  print_reading("from a miss's end to that of a hit at its home", lag(near, &Trial::neighbour));
  print_reading("from a miss's end to that of a hit on a copy", lag(far, &Trial::neighbour));
  print_reading("from a miss's end to that of its SM's hit elsewhere", lag(far, &Trial::stranger));
  print_reading("l2.replay_cycles", lag(run(1, 32).first, &Trial::neighbour));

  // A writer on SM 0's side keeps its copy fresh. Those join the crowd, until that pushes the miss out of the window.
  int delay = 0, hits = 1;
  unsigned crowd = 0;
  for (unsigned sm = 2; sm < 32; sm += 2) {
    const int added = reread(run(sm, 2048).second) - reread(far);
    delay = std::max(delay, added);
    if (added < 50 && lag(run(1, 2048, crowd).second, &Trial::neighbour) > -100) crowd |= 1 << sm, ++hits;
  }
  print_reading("what a store from the home's side adds to a copy's next read", delay);
  print_reading("l2.far_window", hits);
}
