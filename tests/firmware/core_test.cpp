// `--firmware`: the loader on the front end's RV32IM core.
#include <gmock/gmock.h>

#include "tests/support/run_heddle.h"
#include "tests/support/scratch.h"

namespace heddle::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

Outcome run_lesson(const std::string& name, const std::string& firmware, const std::string& config = "h100") {
  return run_program(source_path("tests/silicon/programs/" + name + ".cu"),
                     {"--config", config, "--firmware", firmware});
}

class Lesson : public testing::TestWithParam<std::tuple<std::string, std::string>> {};

TEST_P(Lesson, RunsThroughTheCoreWithTheSameOutput) {
  const auto& [name, config] = GetParam();
  const Outcome host = run_lesson(name, "host", config);
  const Outcome core = run_lesson(name, "rv32", config);
  ASSERT_EQ(host.status, 0) << host.err;
  ASSERT_EQ(core.status, 0) << core.err;
  EXPECT_EQ(core.out, host.out);
  ASSERT_EQ(core.stats.at("kernels").size(), host.stats.at("kernels").size());
  for (size_t launch = 0; launch < host.stats.at("kernels").size(); ++launch) {
    const auto count = [&](const char* counter) { return core.kernel(launch).at(counter).get<uint64_t>(); };
    EXPECT_EQ(count("warp_instructions"), host.kernel(launch).at("warp_instructions"));
    EXPECT_EQ(host.kernel(launch).at("firmware_instructions"), 0);
    EXPECT_GT(count("firmware_instructions"), 100U);
    EXPECT_GT(count("firmware_mmio_accesses"), 0U);
    EXPECT_EQ(count("launch_cycles"),
              count("launch_firmware_cycles") + count("launch_fetch_cycles") + count("launch_broadcast_cycles"));
    EXPECT_GT(count("cycles"), count("launch_cycles"));
  }
}

INSTANTIATE_TEST_SUITE_P(Firmware, Lesson,
                         testing::Combine(testing::Values("lesson_banks", "lesson_streams", "lesson_thread_ids",
                                                          "lesson_waves"),
                                          testing::Values("gtx480", "h100")),
                         [](const auto& test) { return std::get<0>(test.param) + "_" + std::get<1>(test.param); });

TEST(Firmware, RefusalsFaultsAndPrintfComeBackThroughTheCore) {
  const std::string program = R"(
    #include <cstdio>
    __global__ void speak(int* nowhere) {
      printf("thread %d of %s\n", threadIdx.x, "two");
      if (nowhere != nullptr) *nowhere = 1;
    }
    int main() {
      speak<<<1, 2>>>(nullptr);
      cudaDeviceSynchronize();
      speak<<<1, 5000>>>(nullptr);
      std::puts(cudaGetErrorName(cudaGetLastError()));
      speak<<<1, 1>>>(reinterpret_cast<int*>(64));
      std::puts(cudaGetErrorName(cudaDeviceSynchronize()));
    })";
  const Outcome host = run_source(program, {});
  const Outcome core = run_source(program, {"--firmware", "rv32"});
  EXPECT_THAT(core.out, HasSubstr("thread 1 of two\ncudaErrorInvalid"));
  EXPECT_EQ(core.out, host.out);
  EXPECT_EQ(core.status, host.status);
  EXPECT_THAT(core.err, AllOf(HasSubstr("refused"), HasSubstr("5000")));
}

/// Links `assembly` as an image of one's own, and runs a lesson on it.
Outcome run_image(const std::string& assembly, const std::string& architecture = "rv32im") {
  Scratch scratch;
  const std::string source = scratch.write("own.S", ".text\n.globl _start\n_start:\n" + assembly + "\n");
  const Outcome linked =
      run_command({"clang", "--target=riscv32-unknown-elf", "-march=" + architecture, "-mno-relax", "-nostdlib",
                   "-fuse-ld=lld", "-T", source_path("firmware/rv32/link.ld"), source, "-o", scratch.path("own.elf")});
  EXPECT_EQ(linked.status, 0) << linked.err;
  return run_lesson("lesson_banks", scratch.path("own.elf"));
}

TEST(Firmware, ATrapIsReportedWithItsAddressAndSymbol) {
  const Outcome run = run_image("jal stumble\nstumble: nop\nlw a0, 64(zero)");
  EXPECT_EQ(run.status, 65);
  EXPECT_THAT(run.err, AllOf(HasSubstr("a load from nowhere (mtval 0x40)"), HasSubstr("0x80000008 (stumble+0x4)")));
}

TEST(Firmware, AHangIsReportedWhetherItSpinsOrSleeps) {
  for (const char* wait : {"j dawdle", "wfi"}) {
    const Outcome run = run_image(std::string("nop\ndawdle: ") + wait);
    EXPECT_EQ(run.status, 66);
    EXPECT_THAT(run.err, AllOf(HasSubstr("the firmware hangs"), HasSubstr("0x80000004 (dawdle+0x0)")));
  }
}

TEST(Firmware, WhatIsNoImageOfItsCoreIsRefused) {
  const auto refused = [](const Outcome& run, const char* message) {
    EXPECT_EQ(run.status, 64) << message;
    EXPECT_THAT(run.err, HasSubstr(message));
  };
  refused(run_image("nop", "rv32imc"), "-march=rv32im");
  refused(run_image("li a0, 0x10000000\nli a1, 0x80001000\nsw a1, 0(a0)\nwfi"), "does not offer a Call");
  refused(run_lesson("lesson_banks", heddle_path()), "is not a 32-bit RISC-V executable");
  refused(run_lesson("lesson_banks", "rv23"), "rv23");
}

TEST(Firmware, AUsersOwnBuildRuns) {
  const Scratch scratch;
  const Outcome linked = run_command({source_path("scripts/cross-compile-firmware"), scratch.path("own.elf")});
  ASSERT_EQ(linked.status, 0) << linked.err;
  const Outcome run = run_lesson("lesson_banks", scratch.path("own.elf"));
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(run.out, run_lesson("lesson_banks", "host").out);
  EXPECT_THAT(run.err, ContainsRegex("launch +[0-9,]+ cycles: [0-9,]+ in firmware"));
}

}  // namespace
}  // namespace heddle::test
