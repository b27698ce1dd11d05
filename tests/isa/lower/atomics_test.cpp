// Atomics that lowering rewrites must still act as if each lane had done its own.
#include <functional>
#include <numeric>

#include "tests/isa/lower/harness.h"

namespace heddle::isa::test {
namespace {

// A whole warp and a partial one.
constexpr uint32_t kThreads = 50;

/// Runs `atomic` on `cell`, a zero in that space, with r1 = 7 * t - 100. Returns each thread's r0, then the cell.
Buffer run_on_one_cell(const std::string& space, const std::string& atomic, unsigned capability = 90) {
  std::string text = kernel_with(
      "mad.lo.s32 r1, t, 7, -100; mov.u32 r0, 0; mov.u64 d0, 0; st.SPACE.u64 [cell], d0; bar.sync 0;" + atomic +
      "bar.sync 0; st.global.u32 [slot], r0; ld.SPACE.u64 d0, [cell]; st.global.u64 [buffer+200], d0;");
  for (size_t at = 0; (at = text.find("SPACE")) != std::string::npos;) text.replace(at, 5, space);
  return run_text("." + space + " .u64 cell;\n" + text,
                  {.buffer = Buffer(kThreads + 2), .threads = kThreads, .target = {.compute_capability = capability}});
}

uint32_t operand_of(uint32_t thread) { return 7 * thread - 100; }

class OnOneAddress : public testing::TestWithParam<std::string> {};

TEST_P(OnOneAddress, EqualAmountsGiveEachLaneItsOwnTicket) {
  EXPECT_EQ(run_on_one_cell(GetParam(), "atom.SPACE.add.u32 r0, [cell], 3;"),
            buffer_of(kThreads + 2, [](uint32_t index) { return index <= kThreads ? 3 * index : 0; }));
}

TEST_P(OnOneAddress, DifferentAmountsGiveEachLaneTheSumBeforeIt) {
  Buffer expected = buffer_of(kThreads + 1, operand_of);
  std::exclusive_scan(expected.begin(), expected.end(), expected.begin(), 0U);
  expected.push_back(0);
  for (const unsigned capability : {35U, 90U})
    EXPECT_EQ(run_on_one_cell(GetParam(), "atom.SPACE.add.u32 r0, [cell], r1;", capability), expected) << capability;
}

TEST_P(OnOneAddress, AReductionKeepsItsOperationAndSign) {
  const auto result_of = [](const std::string& operation) {
    return run_on_one_cell(GetParam(), "red.SPACE." + operation + " [cell], r1;")[kThreads];
  };
  const Buffer operands = buffer_of(kThreads, operand_of);
  EXPECT_EQ(result_of("add.u32"), std::reduce(operands.begin(), operands.end()));
  EXPECT_EQ(result_of("xor.b32"), std::reduce(operands.begin(), operands.end(), 0U, std::bit_xor{}));
  EXPECT_EQ(result_of("min.s32"), operand_of(0));
  EXPECT_EQ(result_of("max.s32"), operand_of(kThreads - 1));
  EXPECT_EQ(result_of("max.u32"), std::ranges::max(operands));
}

TEST_P(OnOneAddress, AWideCountCarries) {
  const Buffer result = run_on_one_cell(GetParam(), "red.SPACE.add.u64 [cell], 0x180000001;");
  EXPECT_EQ(uint64_t{result[kThreads + 1]} << 32 | result[kThreads], kThreads * uint64_t{0x180000001});
}

INSTANTIATE_TEST_SUITE_P(Atomics, OnOneAddress, testing::Values("global", "shared"),
                         [](const auto& test) { return test.param; });

TEST(Atomics, AggregatedAddsStillGiveEachLaneItsOwnTicket) {
  Buffer tickets =
      run_text(kernel_with("atom.global.add.u32 r0, [buffer+256], 3; st.global.u32 [slot], r0;"), {Buffer(65), 64});
  std::ranges::sort(tickets);
  EXPECT_EQ(tickets, buffer_of(65, [](uint32_t index) { return 3 * index; }));
}

TEST(Atomics, OneLaneGoesForAWarpThatNamesOneAddress) {
  EXPECT_EQ(count_of(lower_body("red.shared.max.u32 [8], t;"), "redux.max"), 1U);
  EXPECT_EQ(count_of(lower_body("red.global.max.u32 [slot], t;"), "redux"), 0U);
  EXPECT_EQ(count_of(lower_body("red.shared.add.u32 [8], 1;"), "activemask"), 0U) << "the banks count by themselves";
}

TEST(Atomics, SharedFloatSumsLoopUntilEveryLaneHasGone) {
  // Four words, all on one bank. Each holds a count of the lanes before.
  const std::string body =
      ".shared .align 8 .b8 sums[512]; and.b32 r1, t, 3; mov.u32 r2, sums; mad.lo.u32 r1, r1, 128, r2;"
      ".reg .f64 x; mov.f64 x, 0.0; st.shared.f64 [r1], x; bar.sync 0;";
  for (const char* sum : {"atom.shared.add.f32 f0, [r1], 1.0; cvt.rzi.u32.f32 r0, f0;",
                          "atom.shared.add.f64 x, [r1], 1.0; cvt.rzi.u32.f64 r0, x;",
                          "atom.shared.add.u64 d0, [r1], 1; cvt.u32.u64 r0, d0;"}) {
    const std::string whole = body + sum + "st.global.u32 [slot], r0;";
    EXPECT_EQ(count_of(lower_body(whole), "atom.cas"), 1U) << sum;
    // PTX leaves the lanes' order open.
    const Buffer counts = run(module_of(kernel_with(whole)));
    const Buffer tickets = buffer_of(kWarpSize, [&](uint32_t lane) { return 4 * counts[lane] + lane % 4; });
    EXPECT_THAT(tickets, testing::UnorderedElementsAreArray(buffer_of(kWarpSize, std::identity{}))) << sum;
  }
}

}  // namespace
}  // namespace heddle::isa::test
