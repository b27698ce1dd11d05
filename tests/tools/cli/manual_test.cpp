#include "tests/tools/cli/tools.h"

namespace heddle::test {
namespace {

TEST(Manual, ReferencePagesAreUpToDate) {
  for (const std::string file : {"docs/keys.md", "docs/counters.md", "docs/isa.md", "rtl/decoder/heddle_decoder_pkg.sv",
                                 "rtl/decoder/heddle_decoder.sv"}) {
    EXPECT_EQ(read_text(source_path(file)), run_command({HEDDLE_REFERENCE, file}).out)
        << "run scripts/build update_docs";
  }
}

TEST(Manual, DescribesEveryKeyOfTheStatisticsFile) {
  Scratch scratch;
  const std::string manual = read_text(source_path("docs/statistics.md")) + read_text(source_path("docs/counters.md"));
  const Outcome run =
      run_program(example("transpose"), {"--config", "gtx480", "--timeline", scratch.path("t.json")}, {"32"});
  for (const nlohmann::json& object : {run.stats, run.kernel(), run.kernel()["lines"].back(), run.stats["copies"][0]}) {
    for (const auto& [key, value] : object.items()) EXPECT_NE(manual.find('`' + key + '`'), std::string::npos) << key;
  }
}

}  // namespace
}  // namespace heddle::test
