// The command processor and the copy engines, driven by the real loader through the GPU's sockets.
#include <gmock/gmock.h>

#include <map>

#include "configs/load.h"
#include "host/driver/board.h"
#include "host/driver/module.h"
#include "tlm/core/capabilities.h"
#include "tlm/frontend/kernel_table.h"

namespace heddle::model {
namespace {

using firmware::CopyCommand;
using firmware::FaultCode;
using firmware::LaunchCommand;
using firmware::Status;
using testing::HasSubstr;

constexpr const char* kCountdown = R"(
.version 7.0
.target sm_50
.address_size 64
.entry countdown(.param .u32 rounds) {
  .reg .u32 %n; .reg .pred %p;
  ld.param.u32 %n, [rounds];
LOOP:
  sub.u32 %n, %n, 1;
  setp.ne.u32 %p, %n, 0;
  @%p bra LOOP;
  ret;
})";

class Bench final : public Observer, public firmware::Console {
 public:
  explicit Bench(const std::string& preset, const std::vector<std::string>& overrides = {},
                 Fidelity fidelity = Fidelity::kFunctional)
      : config(load_config(preset, overrides)), board(config, fidelity, *this) {
    EXPECT_EQ(loader.start(), Status::kOk);
    for (firmware::Queue& queue : queues) EXPECT_EQ(loader.open(queue), Status::kOk);
    EXPECT_EQ(loader.allocate(host.size(), device), Status::kOk);
  }
  Bench(const Bench&) = delete;
  Bench& operator=(const Bench&) = delete;
  ~Bench() {
    for (firmware::Queue& queue : queues) loader.close(queue);
  }

  void launch(size_t queue, uint32_t rounds = 2000, LaunchCommand command = {}) {
    command.grid = {{1, 1, 1}};
    command.block = {{32, 1, 1}};
    firmware::Refusal refusal;
    EXPECT_EQ(loader.launch(queues[queue], module.kernel("countdown").loaded, command, &rounds, refusal), Status::kOk);
  }
  void copy(size_t queue, uint32_t flags, uint64_t bytes = 60000) {
    const uint64_t bus = board.bus_address(host.data());
    const CopyCommand command{{flags == CopyCommand::kFromHost ? bus : device},
                              {flags == CopyCommand::kToHost ? bus : device},
                              {bytes},
                              flags};
    EXPECT_EQ(loader.copy(queues[queue], command), Status::kOk);
  }
  Status run() {
    for (const firmware::Queue& queue : queues) {
      if (const Status status = loader.wait(queue, queue.submitted(), 10'000'000); status != Status::kOk) return status;
    }
    return Status::kOk;
  }

  void kernel_finished(uint64_t index, const KernelRecord& record) override { kernels[index] = record; }
  void copy_finished(const CopyRecord& record) override { copies.push_back(record); }
  void print(firmware::TextChannel /*channel*/, const char* text, size_t bytes) override { said.append(text, bytes); }

  Config config;
  driver::Board board;
  firmware::Loader loader{board, *this};
  driver::Module module{loader, {isa::Module(std::vector<isa::PtxSource>{{"countdown.ptx", kCountdown}})}};
  std::array<firmware::Queue, 3> queues;
  std::vector<uint8_t> host = std::vector<uint8_t>(60000);
  uint64_t device = 0;
  std::map<uint64_t, KernelRecord> kernels;
  std::vector<CopyRecord> copies;
  std::string said;
};

template <class A, class B>
bool overlap(const A& a, const B& b) {
  return a.start_cycle < b.end_cycle && b.start_cycle < a.end_cycle;
}

TEST(CommandProcessor, AQueueRunsItsCommandsBackToBack) {
  Bench bench("k20");
  bench.copy(0, CopyCommand::kFromHost);
  bench.launch(0);
  bench.launch(0);
  uint64_t stamp = 0;
  ASSERT_EQ(bench.loader.timestamp(bench.queues[0], stamp), Status::kOk);
  ASSERT_EQ(bench.run(), Status::kOk);
  EXPECT_EQ(bench.copies.at(0).start_cycle, 0);
  EXPECT_EQ(bench.kernels[0].start_cycle, bench.copies[0].end_cycle);
  EXPECT_EQ(bench.kernels[1].start_cycle, bench.kernels[0].end_cycle);
  EXPECT_EQ(stamp, bench.kernels[1].end_cycle);
  EXPECT_EQ(bench.loader.cycle(), stamp);
}

TEST(CommandProcessor, KeepsToTheLimitOnConcurrentKernels) {
  Bench bench("k20", {"gpu.concurrent_kernels=2"});
  for (size_t queue = 0; queue < 3; ++queue) bench.launch(queue, 2000 * (queue + 1));
  ASSERT_EQ(bench.run(), Status::kOk);
  EXPECT_EQ(bench.kernels[1].start_cycle, 0);
  EXPECT_EQ(bench.kernels[2].start_cycle, bench.kernels[0].end_cycle);
}

TEST(CommandProcessor, PriorityGoesBeforeAge) {
  Bench bench("g80");
  bench.launch(2);
  bench.launch(0);
  bench.launch(1, 2000, {.priority = -1});
  ASSERT_EQ(bench.run(), Status::kOk);
  EXPECT_EQ(bench.kernels[2].start_cycle, 0);
  EXPECT_EQ(bench.kernels[0].start_cycle, bench.kernels[2].end_cycle);
  EXPECT_EQ(bench.kernels[1].start_cycle, bench.kernels[0].end_cycle);
}

TEST(CommandProcessor, AnIsolatedLaunchRunsAlone) {
  Bench bench("k20");
  bench.launch(0, 2000, {.flags = LaunchCommand::kIsolated});
  bench.launch(1);
  bench.launch(0, 2000, {.flags = LaunchCommand::kIsolated});
  ASSERT_EQ(bench.run(), Status::kOk);
  EXPECT_FALSE(overlap(bench.kernels[0], bench.kernels[1]));
  EXPECT_FALSE(overlap(bench.kernels[1], bench.kernels[2]));
}

TEST(CommandProcessor, AWaitHoldsItsQueueForExactlyTheNamedCommand) {
  Bench bench("k20");
  bench.launch(1);
  bench.launch(1);
  ASSERT_EQ(bench.loader.follow(bench.queues[0], bench.queues[1], 1), Status::kOk);
  bench.launch(0);
  ASSERT_EQ(bench.run(), Status::kOk);
  EXPECT_EQ(bench.kernels[2].start_cycle, bench.kernels[0].end_cycle);
}

TEST(CommandProcessor, APauseHoldsItsQueueUntilResumed) {
  Bench bench("k20");
  ASSERT_EQ(bench.loader.pause(bench.queues[0]), Status::kOk);
  bench.launch(0);
  EXPECT_EQ(bench.loader.wait(bench.queues[0], 1, 777), Status::kTimeout);
  ASSERT_TRUE(bench.queues[0].paused());
  bench.loader.resume(bench.queues[0]);
  EXPECT_FALSE(bench.queues[0].paused());
  ASSERT_EQ(bench.run(), Status::kOk);
  EXPECT_EQ(bench.kernels[0].start_cycle, 777);
}

TEST(CommandProcessor, TheCycleLimitStopsKernelsOfEitherEngineAndResetRecovers) {
  for (const Fidelity fidelity : {Fidelity::kFunctional, Fidelity::kTimed}) {
    Bench bench("gtx480", {}, fidelity);
    bench.loader.set_cycle_limit(20000);
    bench.launch(0, 0);
    bench.launch(1, 0);
    EXPECT_EQ(bench.loader.wait(bench.queues[0], 1, 19999), Status::kTimeout);
    EXPECT_EQ(bench.loader.running_kernel().blocks, 1);
    EXPECT_EQ(bench.run(), Status::kFaulted);
    EXPECT_EQ(bench.loader.cycle(), 20000);
    EXPECT_EQ(bench.loader.fault(), FaultCode::kCycleLimit);
    EXPECT_THAT(bench.said, testing::AllOf(HasSubstr("20000 cycles"), HasSubstr("countdown")));
    EXPECT_THAT(bench.kernels, testing::IsEmpty());

    ASSERT_EQ(bench.loader.reset(), Status::kOk);
    bench.loader.set_cycle_limit(0);
    bench.module.forget_device();
    for (firmware::Queue& queue : bench.queues) {
      bench.loader.close(queue);
      ASSERT_EQ(bench.loader.open(queue), Status::kOk);
    }
    bench.launch(0, 10);
    EXPECT_EQ(bench.run(), Status::kOk);
    EXPECT_EQ(bench.kernels.count(2), 1);
  }
}

TEST(CommandProcessor, BadCommandsFaultWithAReason) {
  {
    Bench bench("k20");
    bench.board.write32(firmware::regs::kDoorbell, 99);
    EXPECT_EQ(bench.loader.service(10), Status::kFaulted);
    EXPECT_EQ(bench.loader.fault(), FaultCode::kBadCommand);
    EXPECT_EQ(bench.said, "there is no queue 99");
  }
  Bench bench("k20");
  bench.launch(1);
  bench.copy(0, CopyCommand::kFromHost);
  ASSERT_EQ(bench.loader.release(bench.device), Status::kOk);
  EXPECT_EQ(bench.run(), Status::kFaulted);
  EXPECT_THAT(bench.said, HasSubstr("a copy is out of bounds"));
}

TEST(CommandProcessor, RefusesAnImageWhoseBodyIsNotMachineCode) {
  Bench bench("k20");
  struct {
    firmware::ImageHeader header{.body_bytes = 4};
    uint32_t body = 1;
  } image;
  image.header.checksum = firmware::image_checksum(&image, sizeof image);
  firmware::Kernel kernel;
  EXPECT_EQ(bench.loader.load(&image, sizeof image, kernel), Status::kBadImage);
  EXPECT_THAT(bench.said, testing::Not(testing::IsEmpty()));
  EXPECT_EQ(bench.loader.fault(), FaultCode::kNone);
}

TEST(CommandProcessor, AnUnknownRegisterIsABusError) {
  Bench bench("k20");
  EXPECT_EQ(bench.board.read32(firmware::regs::kDoorbell), ~0U);
  EXPECT_EQ(bench.board.read32(firmware::regs::kCapabilityBase + 2), ~0U);
  EXPECT_EQ(bench.board.read32(firmware::regs::kCapabilityBase + sizeof(firmware::Capabilities)), ~0U);
}

TEST(CopyEngines, ACopyPaysOverheadLatencyAndBandwidth) {
  Bench bench("k20", {"gpu.clock_mhz=500", "pcie.bandwidth=6", "pcie.latency_ns=800", "pcie.copy_overhead_ns=1200"});
  bench.copy(0, CopyCommand::kFromHost, 60000);
  ASSERT_EQ(bench.run(), Status::kOk);
  EXPECT_EQ(bench.copies.at(0).end_cycle, (1200 + 800 + 10000) / 2);
  EXPECT_EQ(bench.copies[0].bytes, 60000);
}

TEST(CopyEngines, WhatOverlapsFollowsTheirNumber) {
  for (const int engines : {0, 1, 2, 3}) {
    Bench bench("k20", {"gpu.copy_engines=" + std::to_string(engines)});
    bench.copy(0, CopyCommand::kFromHost);
    bench.copy(1, CopyCommand::kToHost);
    bench.launch(2);
    ASSERT_EQ(bench.run(), Status::kOk);
    EXPECT_EQ(overlap(bench.copies.at(0), bench.kernels[0]), engines >= 1) << engines;
    EXPECT_EQ(overlap(bench.copies.at(0), bench.copies.at(1)), engines >= 2) << engines;
    bench.copy(0, CopyCommand::kToHost);
    bench.copy(1, CopyCommand::kToHost);
    ASSERT_EQ(bench.run(), Status::kOk);
    EXPECT_FALSE(overlap(bench.copies.at(2), bench.copies.at(3))) << "one direction has one link";
  }
}

TEST(CopyEngines, AFillMovesOnlyItsBoxAndIsNotRecorded) {
  Bench bench("k20");
  ASSERT_EQ(bench.loader.fill(bench.queues[0], {{bench.device + 1, 4, 12}, {2, 2, 2}, 9}), Status::kOk);
  bench.copy(0, CopyCommand::kToHost);
  ASSERT_EQ(bench.run(), Status::kOk);
  bench.host.resize(21);
  EXPECT_THAT(bench.host, testing::ElementsAre(0, 9, 9, 0, 0, 9, 9, 0, 0, 0, 0, 0, 0, 9, 9, 0, 0, 9, 9, 0, 0));
  EXPECT_THAT(bench.copies, testing::SizeIs(1));
}

TEST(BlockNeeds, APlainCountAdmitsWhatTheOccupancyRulesDo) {
  for (const char* preset : {"g80", "gt200", "gtx480", "gtx660ti", "gtx980", "v100", "h100"}) {
    const firmware::Capabilities gpu = capabilities_of(load_config(preset));
    for (uint32_t threads = 1; threads <= 1024; threads += 31) {
      for (uint32_t registers = 1; registers <= 255; ++registers) {
        const firmware::BlockDemand block{threads, registers, registers % 3 * 5000, threads % 7};
        const firmware::Occupancy fit = occupancy(gpu, block);
        if (fit.blocks_per_sm == 0) continue;
        const BlockNeeds needs = block_needs(gpu, fit);
        const uint32_t admitted = std::min({gpu.warps_per_sm / needs.warps, gpu.registers_per_sm / needs.registers,
                                            needs.shared_bytes != 0 ? fit.carveout_bytes / needs.shared_bytes : ~0U,
                                            gpu.blocks_per_sm / needs.block_slots});
        ASSERT_EQ(admitted, fit.blocks_per_sm) << preset << ", " << threads << " threads, " << registers;
      }
    }
  }
}

}  // namespace
}  // namespace heddle::model
