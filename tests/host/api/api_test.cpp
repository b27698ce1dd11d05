#include <gmock/gmock.h>

#include "host/api/simulator.h"

namespace heddle {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// __device__ int step = 3; __global__ void add(int* values) { values[threadIdx.x] += step; }, and a kernel that spins.
constexpr const char* kPtx = R"(
.version 7.0
.target sm_50
.address_size 64
.visible .global .align 4 .u32 step = 3;
.visible .entry _Z3addPi(.param .u64 values) {
  .reg .u32 %r<3>; .reg .u64 %p;
  ld.param.u64 %p, [values];
  mov.u32 %r0, %tid.x;
  mad.wide.u32 %p, %r0, 4, %p;
  ld.global.u32 %r1, [%p];
  ld.global.u32 %r2, [step];
  add.u32 %r1, %r1, %r2;
  st.global.u32 [%p], %r1;
  ret;
}
.visible .entry spin() {
  .reg .u32 %r; .reg .pred %p;
AGAIN:
  ld.volatile.global.u32 %r, [step];
  setp.ne.u32 %p, %r, 0;
  @%p bra AGAIN;
  ret;
})";

auto fails_with(const std::string& text) { return testing::ThrowsMessage<DeviceError>(HasSubstr(text)); }

class Api : public testing::Test {
 protected:
  Api() { gpu.load_ptx(kPtx); }
  static LaunchOptions threads(uint32_t count) { return {.grid = {1}, .block = {count}}; }

  Simulator gpu{load_config("gtx480")};
  DeviceAddress values = gpu.upload(std::vector{10, 20});
};

TEST_F(Api, LaunchesByEitherNameAndReachesVariables) {
  gpu.launch("add", threads(2), values);
  const std::vector step{100};
  gpu.write(gpu.symbol("step"), std::as_bytes(std::span(step)));
  const KernelRecord record = gpu.launch("_Z3addPi", threads(1), values);
  EXPECT_THAT(gpu.download<int>(values, 2), ElementsAre(113, 23));
  EXPECT_EQ(record.counters.global_store_requests, 1);
  EXPECT_EQ(gpu.kernels().size(), 2);
  EXPECT_EQ(gpu.copies().back().end_cycle, gpu.cycle());
}

TEST_F(Api, SeveralGpusKeepTheirOwnTimeAndAgree) {
  const KernelRecord first = gpu.launch("add", threads(2), values);
  for (int round = 0; round < 3; ++round) {
    Simulator other(load_config("gtx480"));
    other.load_ptx(kPtx);
    EXPECT_EQ(other.launch("add", threads(2), other.upload(std::vector{0, 0})).end_cycle, first.end_cycle);
    gpu.launch("add", threads(2), values);
  }
  EXPECT_THAT(gpu.download<int>(values, 2), ElementsAre(22, 32));
}

TEST_F(Api, ExplainsMistakesAndCarriesOn) {
  EXPECT_THAT([&] { gpu.load_ptx("nonsense", "bad.ptx"); }, fails_with("bad.ptx"));
  EXPECT_THAT([&] { gpu.launch("sub", threads(1)); }, fails_with("no kernel is named sub; there are"));
  EXPECT_THAT([&] { gpu.launch("add", threads(1)); }, fails_with("add takes 1 arguments, not 0"));
  EXPECT_THAT([&] { gpu.launch("add", threads(1), 5); }, fails_with("argument 1 of add must have 8 bytes, not 4"));
  EXPECT_THAT([&] { gpu.launch("add", threads(1025), values); }, fails_with("launch.max_threads_per_block"));
  EXPECT_THAT([&] { return gpu.download<int>(values, 3); }, fails_with("reading 12 bytes"));
  EXPECT_THAT([&] { return gpu.allocate(size_t{1} << 40); }, fails_with("out of memory"));
  EXPECT_THAT([&] { return gpu.symbol("stride"); }, fails_with("no variable is named stride"));
  gpu.launch("add", threads(1), values);
  EXPECT_THAT(gpu.download<int>(values, 2), ElementsAre(13, 20));
}

TEST_F(Api, AFaultSticksUntilReset) {
  EXPECT_THAT([&] { gpu.launch("add", threads(3), values); }, fails_with("add"));
  EXPECT_THAT([&] { return gpu.download<int>(values, 2); }, fails_with("add"));
  gpu.reset();
  values = gpu.upload(std::vector{1});
  gpu.launch("add", threads(1), values);
  EXPECT_THAT(gpu.download<int>(values, 1), ElementsAre(4));
}

TEST_F(Api, MaxCyclesCountsFromTheLaunch) {
  const uint64_t start = gpu.cycle();
  EXPECT_THAT([&] { gpu.launch("spin", {.grid = {1}, .block = {1}, .max_cycles = 30000}); }, fails_with("spin"));
  EXPECT_EQ(gpu.cycle(), start + 30000);
}

}  // namespace
}  // namespace heddle
