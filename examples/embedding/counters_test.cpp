// Builds a GPU from a preset, launches PTX on it and checks its counters, from GoogleTest.
#include <gtest/gtest.h>

#include "host/api/simulator.h"
#include "stride_ptx.h"

namespace {

uint64_t load_wavefronts(const heddle::Config& config, uint32_t stride) {
  heddle::Simulator gpu(config);
  gpu.load_ptx(kStridePtx);
  const heddle::DeviceAddress out = gpu.allocate(32 * sizeof(uint32_t));
  const heddle::KernelRecord record = gpu.launch("stride", {.grid = {1}, .block = {32}}, out, stride);
  EXPECT_EQ(gpu.download<uint32_t>(out, 32).back(), 31);
  return record.counters.shared_load_wavefronts;
}

TEST(Banks, PaddingRemovesTheConflict) {
  const heddle::Config fermi = heddle::load_config("gtx480");
  EXPECT_EQ(load_wavefronts(fermi, 32), 32);
  EXPECT_EQ(load_wavefronts(fermi, 33), 1);
}

TEST(Banks, TwiceAsManyHalveIt) {
  EXPECT_EQ(load_wavefronts(heddle::load_config("gtx480", {"sm.shared_memory.banks=64"}), 32), 16);
}

}  // namespace
