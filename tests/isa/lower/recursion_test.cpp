// Divergence in calls of any depth, with a bounded number of joins.
#include "isa/exec/fault.h"
#include "tests/isa/lower/harness.h"

namespace heddle::isa::test {
namespace {

/// Returns depth + (depth - 1) + ... + 1.
const std::string kTriangle =
    ".func (.param .b32 sum) triangle(.param .b32 depth) { .reg .b32 d, s; .reg .pred p;"
    "ld.param.b32 d, [depth]; mov.b32 s, 0; setp.eq.u32 p, d, 0; @p bra done;"
    "{ .param .b32 in; .param .b32 out; sub.u32 s, d, 1; st.param.b32 [in], s; call (out), triangle, (in);"
    "ld.param.b32 s, [out]; }"
    "done: add.u32 s, s, d; st.param.b32 [sum], s; ret; }\n";

std::string calling_triangle(const std::string& before, const std::string& after) {
  return kTriangle + kernel_with(before +
                                 "{ .param .b32 in; .param .b32 out; st.param.b32 [in], r0; call (out), triangle, (in);"
                                 "ld.param.b32 r1, [out]; }" +
                                 after);
}

TEST(Recursion, LanesOfDifferentDepthsMeetAfterTheCall) {
  const std::string text = calling_triangle(
      "mul.lo.u32 r0, t, 3;", "activemask.b32 r2; st.global.u32 [slot], r1; st.global.u32 [slot+128], r2;");
  EXPECT_EQ(run_text(text, {.buffer = Buffer(2 * kWarpSize)}), buffer_of(2 * kWarpSize, [](uint32_t word) {
              return word < kWarpSize ? 3 * word * (3 * word + 1) / 2 : kAllLanes;
            }));
}

TEST(Recursion, WithoutEndOverflowsTheStack) {
  const Module module = module_of(calling_triangle("mov.u32 r0, -1;", "st.global.u32 [slot], r1;"));
  EXPECT_THAT([&] { run(module); },
              testing::ThrowsMessage<Fault>(AllOf(HasSubstr("stack overflow"), HasSubstr("cudaLimitStackSize"))));
}

}  // namespace
}  // namespace heddle::isa::test
