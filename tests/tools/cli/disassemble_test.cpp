#include "tests/tools/cli/tools.h"

namespace heddle::test {
namespace {

Outcome disassemble(const std::string& program, Words options = {}) {
  options.insert(options.begin(), {"disassemble", "--config", "gtx480", program});
  return run_heddle(options);
}

TEST(Disassemble, PrintsWhatARunWouldLoad) {
  const Outcome run = run_program(example("transpose"), {"--config", "gtx480"}, {"32"});
  const std::string name = run.kernel()["name"];
  const Outcome listing = disassemble(example("transpose"), {"--compiler", "clang", "--kernel", name});
  ASSERT_EQ(listing.status, 0) << listing.err;
  EXPECT_THAT(listing.out, StartsWith(name + ": "));
  EXPECT_THAT(listing.out, HasSubstr(", " + run.kernel()["registers_per_thread"].dump() + " registers"));
  EXPECT_THAT(listing.out, ContainsRegex("[0-9]+  [0-9a-f]{32}  st\\.global\\.b32 \\[r[^\n]*transpose\\.cu:[0-9]+"));
  EXPECT_THAT(listing.out, Not(HasSubstr("\n\n"))) << "another kernel follows";
}

TEST(Disassemble, ReadsNvccsExecutablesAlsoWhenLinked) {
  HEDDLE_SKIP_WITHOUT_NVCC();
  for (const std::string linked : {"-rdc=false", "-rdc=true"}) {
    const Outcome listing = disassemble(example("transpose"), {"--compiler", "nvcc", "--compiler-flag=" + linked});
    EXPECT_THAT(listing.out, HasSubstr("st.shared.b32")) << listing.err;
  }
}

TEST(Disassemble, ReadsPtxAndNamesWhatIsWrong) {
  Scratch scratch;
  const std::string head = ".version 8.0\r\n.target sm_90\r\n.address_size 64\r\n";
  const std::string ptx = scratch.write("k.ptx", "\xEF\xBB\xBF" + head + ".entry leave() { ret; }\r\n");
  EXPECT_THAT(disassemble(ptx).out, ContainsRegex("leave: [^\n]*\n(.*\n)* +[0-9]+  [0-9a-f]{32}  exit +PTX line 4\n"));
  expect_refusal(disassemble(ptx, {"--kernel", "leav"}), "has no kernel 'leav'; did you mean 'leave'?");
  expect_refusal(disassemble(scratch.write("none.ptx", head)), "has no kernels");
  expect_refusal(disassemble(scratch.write("bad.ptx", head + ".entry k( {")), "bad.ptx:4");
  expect_refusal(disassemble(scratch.write("notes.txt", "words")), "is not a .cu file, a .ptx file or an executable");
  expect_refusal(disassemble(scratch.path("absent")), "No such file");
  expect_refusal(disassemble("/bin/sh"), "has no PTX");
}

}  // namespace
}  // namespace heddle::test
