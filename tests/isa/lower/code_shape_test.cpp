// The optimised code has the shape of ptxas 13's for sm_90, which is where these counts come from.
#include <algorithm>

#include "isa/machine/types.h"
#include "tests/isa/lower/harness.h"

namespace heddle::isa::test {
namespace {

std::string repeated(const std::string& text, int count) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

std::string summing_loop(const std::string& pragma, const std::string& extra = "") {
  return "mov.u32 r0, 0; mov.f32 f0, 0.0; L:" + pragma + "ld.global.f32 f1, [slot]; add.f32 f0, f0, f1;" + extra +
         "add.s64 slot, slot, 128; add.s32 r0, r0, 1; setp.lt.s32 p0, r0, n; @p0 bra L; st.global.f32 [buffer], f0;";
}

TEST(CodeShape, IndexingIsOneWideMultiplyAddAndAnOffset) {
  const Program program =
      lower_body("mul.wide.s32 d0, t, 4; add.s64 d0, buffer, d0; add.s64 d0, d0, 64; st.global.u32 [d0+4], t;");
  EXPECT_EQ(count_of(program, "mad.wide"), 1U);
  EXPECT_EQ(count_of(program, "add"), 0U);
  EXPECT_EQ(program.code[find_all(program, "st.global").at(0)].offset, 68);
}

TEST(CodeShape, TheHighHalfOfA64BitProductIsFourProductsOfWords) {
  const Program program = lower_body("ld.global.u64 d0, [slot]; mul.hi.u64 d0, d0, slot; st.global.u64 [slot], d0;");
  const auto multiplies = [](const Instruction& each) { return each.passes == 2 && bits_of(each.type) == 32; };
  const Program without = lower_body("ld.global.u64 d0, [slot]; xor.b64 d0, d0, slot; st.global.u64 [slot], d0;");
  EXPECT_EQ(std::ranges::count_if(program.code, multiplies), std::ranges::count_if(without.code, multiplies) + 4);
}

TEST(CodeShape, SmallLoopsAreUnrolledFourTimesThenTwiceThenOnce) {
  EXPECT_EQ(count_of(lower_body(summing_loop("")), "ld.global"), 7U);
  EXPECT_EQ(count_of(lower_body(summing_loop(".pragma \"nounroll\";")), "ld.global"), 1U);
  EXPECT_EQ(count_of(lower_body(summing_loop("", repeated("fma.rn.f32 f0, f0, f1, f1;", 50))), "ld.global"), 1U);
}

TEST(CodeShape, LoadsRiseAboveTheUsesOfEarlierOnes) {
  const Program program = lower_body(summing_loop(""));
  EXPECT_LT(find_all(program, "ld.global").at(3), find_all(program, "add.f32").at(0));
}

TEST(CodeShape, LoadsRiseOnlyAsFarAsFullOccupancyAllows) {
  std::string body = "mov.f32 f0, 0.0;";
  for (int index = 0; index < 100; ++index)
    body += "ld.global.f32 f1, [slot+" + std::to_string(128 * index) + "]; add.f32 f0, f0, f1;";
  const Program program = lower_body(body + "st.global.f32 [slot], f0;");
  EXPECT_LE(program.registers_per_thread, 32U);
  EXPECT_LT(find_all(program, "ld.global").at(15), find_all(program, "add.f32").at(0));
}

TEST(CodeShape, ALoadRisesAboveABranchOnlyIfThatSkipsNothingButArithmetic) {
  const auto rises_above = [](const std::string& skipped) {
    const Program program = lower_body(
        "cvt.rn.f32.u32 f0, t; setp.lt.u32 p0, t, 5; @p0 bra S;" + repeated("fma.rn.f32 f0, f0, f0, f0;", 24) +
        skipped + "S: ld.global.f32 f1, [slot+512]; add.f32 f0, f0, f1; st.global.f32 [slot], f0;");
    return find_all(program, "ld.global").at(0) < find_all(program, "bra").at(0);
  };
  EXPECT_TRUE(rises_above(""));
  EXPECT_FALSE(rises_above("st.global.f32 [slot+512], f0;"));
  EXPECT_FALSE(rises_above("setp.eq.u32 p1, t, 9; @p1 exit;"));
}

TEST(CodeShape, LoadsMayTakeAllTheRegistersThatCostNoFurtherWarp) {
  // A scheduler's 512 registers for each lane hold four warps, whether each has 104 or 128.
  std::string body = ".reg .f32 kept<100>; mov.f32 f0, 0.0;";
  for (int index = 0; index < 100; ++index) body += "ld.volatile.global.f32 kept" + std::to_string(index) + ", [slot];";
  for (int index = 0; index < 64; ++index)
    body += "ld.global.f32 f1, [slot+" + std::to_string(128 * index + 128) + "]; add.f32 f0, f0, f1;";
  for (int index = 0; index < 100; ++index) body += "add.f32 f0, f0, kept" + std::to_string(index) + ";";
  const Program program = lower_body(body + "st.global.f32 [slot], f0;");
  EXPECT_GT(program.registers_per_thread, 120U);
  EXPECT_LE(program.registers_per_thread, 128U);
}

TEST(CodeShape, SharedLoadsMergeOnlyWhereTheyAreAligned) {
  const auto loads_with_stride = [](int bytes) {
    std::string body =
        ".shared .align 4 .b8 tile[1024]; mov.u32 r0, tile; mad.lo.u32 r0, t, " + std::to_string(bytes) + ", r0;";
    for (int word = 0; word < 4; ++word)
      body += "ld.shared.u32 r1, [r0+" + std::to_string(4 * word) + "]; add.u32 n, n, r1;";
    return count_of(lower_body(body + "st.global.u32 [slot], n;"), "ld.shared");
  };
  EXPECT_EQ(loads_with_stride(16), 1U);
  EXPECT_EQ(loads_with_stride(24), 2U);
  EXPECT_EQ(loads_with_stride(20), 4U);
}

TEST(CodeShape, ConstantLoadsMergeIntoAlignedPairs) {
  const auto loads_with_stride = [](int bytes) {
    std::string body = "mul.lo.u32 r0, t, " + std::to_string(bytes) + ";";
    for (int word = 0; word < 4; ++word)
      body += "ld.const.u32 r1, [r0+" + std::to_string(4 * word) + "]; add.u32 n, n, r1;";
    return count_of(lower_body(body + "st.global.u32 [slot], n;"), "ld.const");
  };
  EXPECT_EQ(loads_with_stride(16), 2U);
  EXPECT_EQ(loads_with_stride(20), 4U);
}

TEST(CodeShape, AConversionToAnIntegerDoesTheRoundingBeforeIt) {
  const std::string body =
      "cvt.rn.f32.u32 f0, t; fma.rn.f32 f0, f0, 0.25, -4.0; cvt.rmi.f32.f32 f0, f0; cvt.rzi.s32.f32 r0, f0;"
      "st.global.u32 [slot], r0;";
  EXPECT_EQ(count_of(lower_body(body), "cvt"), 2U);
  const Buffer floors = run(module_of(kernel_with(body)));
  for (int lane = 0; lane < 32; ++lane) EXPECT_EQ(static_cast<int>(floors[lane]), lane / 4 - 4) << lane;
}

TEST(CodeShape, ShortDivergentBlocksAreGuardedAndLongOnesBracketed) {
  const auto lower_if = [](int length, unsigned capability) {
    return lower_body("ld.global.f32 f0, [slot]; setp.lt.u32 p0, t, 5; @p0 bra S;" +
                          repeated("fma.rn.f32 f0, f0, f0, f0;", length) + "S: st.global.f32 [slot], f0;",
                      {.compute_capability = capability, .uniform_datapath = false});
  };
  EXPECT_EQ(count_of(lower_if(8, 70), "bra"), 0U);
  EXPECT_EQ(count_of(lower_if(10, 70), "bra"), 1U);
  const auto brackets = [](const Program& code) {
    return count_of(code, "nop.branch") + count_of(code, "nop.refetch");
  };
  EXPECT_EQ(brackets(lower_if(10, 70)), 2U);
  EXPECT_EQ(brackets(lower_if(10, 52)), 0U);
}

TEST(CodeShape, AnIndexIsAddedOnceToPointersThatDifferByAConstant) {
  const std::string body =
      "mul.wide.u32 d0, n, 4; add.u64 d1, slot, d0; ld.global.u32 r0, [d1];"
      "add.u64 d2, slot, 16; add.u64 d2, d2, d0; ld.global.u32 r1, [d2]; sub.u32 r0, r1, r0; st.global.u32 [slot], r0;";
  const Program program = lower_body(body);
  const std::vector<uint32_t> loads = find_all(program, "ld.global");
  ASSERT_EQ(loads.size(), 2U);
  EXPECT_EQ(program.code[loads[0]].offset + program.code[loads[1]].offset, 16);
  const Buffer squares = buffer_of(64, [](uint32_t index) { return index * index; });
  EXPECT_EQ(run_text(kernel_with(body), {.buffer = squares, .threads = 1, .count = 3})[0], 7 * 7 - 3 * 3);
}

TEST(CodeShape, ATextureFetchLeavesOutTheLastChannelsIfNothingReadsThem) {
  const Program fetch = lower_body("tex.1d.v4.f32.s32 {f0, f1, f2, f3}, [buffer, {t}]; st.global.f32 [slot], f1;");
  EXPECT_EQ(fetch.code[find_all(fetch, "tex").at(0)].dst[0].words, 2);
}

TEST(CodeShape, DivisionTakesTheInstructionsOfTheRealSequence) {
  const auto length_with = [](const std::string& instruction) {
    const Program program = lower_body("ld.global.v2.u64 {d0, d1}, [slot]; mov.b64 {r0, r1}, d1;" + instruction +
                                       "st.global.u32 [slot], r0; st.global.u64 [slot+8], d0;");
    // Usual operands branch over the jump to the path for the others, which follows the exit.
    const uint32_t length = find_all(program, "exit").at(0);
    return length + 1 == program.code.size() ? length : length - 1;
  };
  EXPECT_EQ(length_with("div.u32 r0, r0, r1;") - length_with(""), 18U);
  EXPECT_EQ(length_with("div.rn.f32 r0, r0, r1;") - length_with(""), 10U);
  EXPECT_EQ(length_with("div.rn.f64 d0, d0, d1;") - length_with(""), 16U);
}

TEST(CodeShape, AWarpWideCounterUsesTheUniformDatapathIfThereIsOne) {
  const std::string loop = summing_loop(".pragma \"nounroll\";");
  EXPECT_EQ(count_of(lower_body(loop), "add.uniform"), 1U);
  EXPECT_EQ(count_of(lower_body(loop, {.compute_capability = 70, .uniform_datapath = false}), "add.uniform"), 0U);
}

}  // namespace
}  // namespace heddle::isa::test
