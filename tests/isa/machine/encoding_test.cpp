// Instruction words. The tests of lowering run every kernel from its words.
#include "isa/machine/encoding.h"

#include <fmt/core.h>

#include <random>

#include "tests/isa/lower/harness.h"
#include "tests/support/run_heddle.h"
#include "tests/support/scratch.h"

namespace heddle::isa::test {
namespace {

InstructionWord word_of(const std::string& body, const std::string& start) {
  const Program program = lower_body(body);
  return encode(program, find_all(program, start).at(0));
}

TEST(Encoding, ALiteralIsInTheWord) {
  const InstructionWord word =
      word_of("ld.global.u32 r0, [slot]; xor.b32 r0, r0, 0x12345678; st.global.u32 [slot], r0;", "xor");
  EXPECT_EQ(word[3], 0x12345678U);
  EXPECT_EQ(unpack(word)[Field::kB], kImmediateUnsigned);
}

TEST(Encoding, TwoLargeLiteralsNeedTwoWords) {
  EXPECT_EQ(run_text(kernel_with("mad.lo.u32 r0, t, 100001, 7000003; st.global.u32 [slot], r0;")),
            buffer_of(kWarpSize, [](uint32_t lane) { return lane * 100001 + 7000003; }));
}

TEST(Encoding, NamesTheInstructionThatIsNone) {
  const InstructionWord leave = word_of("", "exit");
  const auto complaint = [&](const InstructionWord& word) {
    Program program;
    return error_of([&] { decode(std::array{leave, word}, program); });
  };
  EXPECT_EQ(complaint(leave), "no error");
  EXPECT_THAT(complaint({127}), HasSubstr("instruction 1 has an unknown opcode"));
  EXPECT_THAT(complaint({static_cast<uint32_t>(Opcode::kDiv)}), HasSubstr("an unknown opcode"));
  EXPECT_THAT(complaint({static_cast<uint32_t>(Opcode::kRcp), 0, 1U << 31}),
              HasSubstr("a bit that its format leaves unused"));
}

/// As the members of heddle_decoder_pkg::fields_t, and then 1; or just 0.
std::string expected_of(const InstructionWord& word) {
  try {
    const Fields fields = unpack(word);
    std::string text;
    for (const uint32_t value : fields) text += fmt::format("{} ", value);
    return text + "1\n";
  } catch (const Error&) {
    return "0\n";
  }
}

TEST(Encoding, TheRtlDecoderAgrees) {
  using heddle::test::rtl_path;
  HEDDLE_SKIP_WITHOUT_ICARUS();
  std::string bench =
      "module bench; logic [127:0] word; heddle_decoder_pkg::fields_t fields; logic legal;"
      "heddle_decoder decoder(word, fields, legal);\ntask check(input logic [127:0] next); word = next; #1; if (legal) "
      "begin\n";
  for (const FieldSpec& field : field_specs()) bench += fmt::format("$write(\"%0d \", fields.{});\n", field.name);
  bench += "end $display(\"%0d\", legal); endtask\ninitial begin\n";
  std::string expected;
  std::mt19937 random(1);
  for (uint32_t round = 0; round < 4096; ++round) {
    const auto any = [&] { return static_cast<uint32_t>(random()); };
    // The unused bits are the top ones of the third part.
    const InstructionWord word{any() << 7 | round % 128, any(), any() >> round / 128, any()};
    bench += fmt::format("check(128'h{});\n", to_text(word));
    expected += expected_of(word);
  }
  heddle::test::Scratch scratch;
  const heddle::test::Outcome outcome = heddle::test::run_command(
      {"sh", "-c", fmt::format(R"({0}/iverilog -g2012 -o "$0" "$@" >&2 && {0}/vvp "$0")", heddle::test::kIcarus),
       scratch.path("bench"), rtl_path("heddle_decoder_pkg.sv"), rtl_path("heddle_decoder.sv"),
       scratch.write("bench.sv", bench + "end endmodule\n")});
  EXPECT_TRUE(outcome.out == expected) << outcome.err << outcome.out.substr(0, 500);
  EXPECT_GT(expected.size(), 100'000U) << "few words were legal";
}

}  // namespace
}  // namespace heddle::isa::test
