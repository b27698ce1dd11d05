#include "configs/presets.h"
#include "tests/tools/cli/tools.h"

namespace heddle::test {
namespace {

class Example : public testing::TestWithParam<std::pair<std::string, std::string>> {
 protected:
  static void expect_correct(const Words& options) {
    const Outcome outcome = run_program(example(GetParam().first), options, {GetParam().second});
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    EXPECT_THAT(outcome.out, HasSubstr("results are correct"));
    EXPECT_THAT(outcome.err,
                AllOf(HasSubstr("bottleneck"), HasSubstr(GetParam().first + ".cu:"), Not(HasSubstr("warning"))));
  }
};

TEST_P(Example, IsCorrectOnEveryPresetWithClang) {
  for (const Preset& preset : presets()) {
    SCOPED_TRACE(preset.name);
    expect_correct({"--config", std::string(preset.name)});
  }
}

TEST_P(Example, IsCorrectWithNvcc) {
  HEDDLE_SKIP_WITHOUT_NVCC();
  expect_correct({"--compiler", "nvcc", "--config", GetParam().first == "matmul" ? "h100" : "g80"});
}

INSTANTIATE_TEST_SUITE_P(Examples, Example,
                         testing::Values(std::pair("vector_add", "1000"), std::pair("matmul", "48"),
                                         std::pair("reduction", "1024"), std::pair("transpose", "64"),
                                         std::pair("streams", "20"), std::pair("uneven", "3")),
                         [](const auto& each) { return each.param.first; });

}  // namespace
}  // namespace heddle::test
