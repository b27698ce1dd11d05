// Programs that nvcc built with options which change the machine code but not the PTX, against what Hopper GPUs did.
#include <gmock/gmock.h>

#include <iterator>
#include <sstream>

#include "tests/support/run_heddle.h"
#include "tests/support/scratch.h"

namespace heddle::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Build : public testing::Test {
 protected:
  void SetUp() override { HEDDLE_SKIP_WITHOUT_NVCC(); }

  /// With the flags on the program's first line, unless others are given.
  void build(const std::string& name, Words flags = {}) {
    const std::string folder = source_path("tests/isa/builds/data/");
    recorded = nlohmann::json::parse(read_text(folder + "reference.json")).at(name);
    const std::string text = read_text(folder + name + ".cu");
    std::istringstream first_line(text.substr(0, text.find('\n')).substr(std::string_view("// nvcc:").size()));
    if (flags.empty()) flags.assign(std::istream_iterator<std::string>(first_line), {});
    flags.insert(flags.begin(), {nvcc_path(), "-std=c++17", "-cudart", "shared", "-I",
                                 source_path("tests/silicon/programs"), folder + name + ".cu", "-o", executable});
    const Outcome built = run_command(flags);
    ASSERT_EQ(built.status, 0) << built.err;
  }

  [[nodiscard]] Outcome run(Words options = {}) const {
    options.insert(options.end(), {"--config", "h100", "--cold-caches"});
    return run_program(executable, options);
  }

  [[nodiscard]] std::string recorded_output() const {
    std::string text;
    for (const std::string& line : recorded.at("stdout").get<Words>()) text += line + "\n";
    return text;
  }

  [[nodiscard]] double share_of_silicon(const Outcome& outcome, const std::string& figure) const {
    return outcome.kernel().at(figure).get<double>() / recorded.at("kernels").at(0).at(figure).get<double>();
  }

  Scratch scratch;
  std::string executable = scratch.path("program");
  nlohmann::json recorded;
};

TEST_F(Build, ForDebuggingRoundsAProductBeforeItIsAdded) {
  build("case_debug_contraction");
  const Outcome outcome = run();
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.out, recorded_output());
}

TEST_F(Build, WithARegisterCapPaysForItsSpills) {
  build("flags_register_cap");
  const Outcome outcome = run();
  const std::string sums = recorded_output();
  EXPECT_NEAR(std::stod(outcome.out.substr(outcome.out.find('~') + 1)) / std::stod(sums.substr(sums.find('~') + 1)), 1,
              1e-4);
  EXPECT_EQ(share_of_silicon(outcome, "registers_per_thread"), 1);
  EXPECT_NEAR(share_of_silicon(outcome, "warp_instructions"), 1, 0.2);
  EXPECT_NEAR(share_of_silicon(outcome, "cycles"), 1, 0.25);
}

TEST_F(Build, ThatBypassesL1WaitsForL2) {
  build("flags_bypass_l1");
  const Outcome outcome = run();
  EXPECT_EQ(outcome.out, recorded_output());
  EXPECT_NEAR(share_of_silicon(outcome, "cycles"), 1, 0.1);
}

TEST_F(Build, KeepsItsOptionsWhenItsUnitsAreLinked) {
  build("flags_bypass_l1", {"-arch=sm_90", "-rdc=true", "-Xptxas=--def-load-cache=cg"});
  EXPECT_NEAR(share_of_silicon(run(), "cycles"), 1, 0.1);
}

TEST_F(Build, WithAnOptionThatCannotBeTimedRunsOnlyFunctionally) {
  build("flags_bypass_l1", {"-arch=compute_80", "-Xptxas=-dlcm=cs"});
  const Outcome timed = run();
  EXPECT_EQ(timed.status, 64);
  EXPECT_THAT(timed.err, HasSubstr("cannot time what ptxas does with -dlcm=cs"));
  EXPECT_EQ(run({"--functional"}).out, recorded_output());
}

TEST_F(Build, WhoseCubinHasNoPtxRunsOtherPtxOnlyOnRequest) {
  build("case_chosen_architecture");
  const Outcome refused = run();
  EXPECT_EQ(refused.status, 64);
  EXPECT_THAT(refused.err, AllOf(HasSubstr("sm_90"), HasSubstr("compute_120"), HasSubstr("--code ptx")));
  EXPECT_EQ(run({"--code", "ptx"}).out, "architecture 1200\n");
  EXPECT_THAT(run_program(executable, {"--config", "a100"}).err, HasSubstr("error: program has no code that a GPU"));
  EXPECT_EQ(run_program(executable, {"--config", "v100"}).out, "architecture 1200\n");
}

TEST_F(Build, RunsThePtxThatItsCubinWasBuiltFrom) {
  build("case_chosen_architecture",
        {"-gencode=arch=compute_80,code=[sm_90,compute_80]", "-gencode=arch=compute_90,code=compute_90"});
  EXPECT_EQ(run().out, "architecture 800\n");
}

TEST_F(Build, ForOnePresetRunsOnTheOthers) {
  build("case_chosen_architecture", {"-arch=sm_90"});
  for (const std::string preset : {"g80", "v100", "a100", "h100"}) {
    const Outcome outcome = run_program(executable, {"--config", preset, "--functional"});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(outcome.out, recorded_output()) << preset;
    EXPECT_EQ(outcome.err.find("__CUDA_ARCH__") != std::string::npos, preset == "a100") << outcome.err;
  }
}

class SassBuild : public Build {
 protected:
  void SetUp() override {
    HEDDLE_SKIP_WITHOUT_NVCC();
    HEDDLE_USE_SASS_OR_SKIP();
  }
};

TEST_F(SassBuild, TakesWhatItsOptionsCostOnSilicon) {
  for (const char* name : {"flags_register_cap", "flags_bypass_l1"}) {
    build(name);
    const Outcome outcome = run_program(executable, {"--config", "h200", "--cold-caches"});
    EXPECT_EQ(outcome.kernel().at("code"), "sass");
    EXPECT_NEAR(share_of_silicon(outcome, "warp_instructions"), 1, 0.001) << name;
    EXPECT_NEAR(share_of_silicon(outcome, "cycles"), 1, 0.1) << name;
  }
}

TEST_F(SassBuild, RunsTheImageThatTheDriverWouldChoose) {
  for (const char* name : {"case_chosen_architecture", "case_debug_contraction"}) {
    build(name);
    EXPECT_EQ(run().out, recorded_output());
  }
}

TEST_F(SassBuild, NeedsNoPtx) {
  build("case_chosen_architecture", {"-gencode=arch=compute_80,code=sm_80", "-gencode=arch=compute_90a,code=sm_90a"});
  EXPECT_EQ(run().out, "architecture 900\n");
  EXPECT_EQ(run_program(executable, {"--config", "a100"}).out, "architecture 800\n");
  EXPECT_THAT(run_program(executable, {"--config", "v100"}).err, HasSubstr("has machine code but no PTX"));
}

}  // namespace
}  // namespace heddle::test
