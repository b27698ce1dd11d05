#include "tests/tools/cli/tools.h"

namespace heddle::test {
namespace {

/// Written by the first release. It must open for ever.
std::string format_1() { return data_path("format_1.json"); }

class Compare : public testing::Test {
 protected:
  Outcome against_baseline(Words options = {}) {
    options.insert(options.begin(), {"compare", format_1(), scratch.write("new.json", changed.dump())});
    return run_heddle(options);
  }
  void scale(const char* key, double factor) {
    changed["kernels"][0][key] = changed["kernels"][0][key].get<double>() * factor;
  }

  Scratch scratch;
  nlohmann::json changed = nlohmann::json::parse(read_text(format_1()));
};

TEST_F(Compare, PassesWithinTheToleranceAndFailsBeyondIt) {
  EXPECT_EQ(against_baseline({"--tolerance", "0"}).status, 0);
  scale("cycles", 1.02);
  EXPECT_EQ(against_baseline({"--tolerance", "2.1"}).status, 0);
  const Outcome outcome = against_baseline({"--tolerance", "1.9%"});
  EXPECT_EQ(outcome.status, 68);
  EXPECT_THAT(outcome.out, ContainsRegex("transpose<0> +cycles .* \\+2.00%"));
}

TEST_F(Compare, ChecksCountersInBothDirectionsUnlessToldOtherwise) {
  scale("shared_load_wavefronts", 0.5);
  EXPECT_EQ(against_baseline().status, 68);
  EXPECT_EQ(against_baseline({"--only", "cycles"}).status, 0);
  EXPECT_EQ(against_baseline({"--allow-decrease"}).status, 0);
  expect_refusal(against_baseline({"--only", "cylces"}), "did you mean 'cycles'?");
}

TEST_F(Compare, FailsOnALostLaunchOrAnIncompleteRun) {
  changed["complete"] = false;
  EXPECT_EQ(against_baseline().status, 68);
  changed["complete"] = true;
  changed["kernels"].erase(1);
  EXPECT_THAT(against_baseline().out, HasSubstr("FAILED: the baseline has 2 launches, and the new run 1"));
}

TEST_F(Compare, WritesJunitWithNamesAsText) {
  scale("cycles", 2);
  against_baseline({"--junit", scratch.path("junit.xml")});
  EXPECT_THAT(read_text(scratch.path("junit.xml")),
              AllOf(HasSubstr(R"(tests="3" failures="1")"), HasSubstr("0: transpose&lt;0>\">\n<failure")));
}

TEST_F(Compare, JunitHasAllThatAntsSchemaRequires) {
  scale("cycles", 2);
  against_baseline({"--junit", scratch.path("junit.xml")});
  const std::string xml = read_text(scratch.path("junit.xml"));
  for (const std::string name : {"name", "tests", "failures", "errors", "time", "hostname", "package", "id"}) {
    EXPECT_THAT(xml, ContainsRegex("<testsuite[^>]* " + name + "=\"[^\"]+\""));
  }
  EXPECT_THAT(xml, AllOf(ContainsRegex(R"(timestamp="[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}")"),
                         ContainsRegex("<properties />\n<testcase [^>]*time="), HasSubstr("<failure type="),
                         HasSubstr("/>\n<system-out />\n<system-err />\n</testsuite>")));
}

TEST_F(Compare, FailsARunWhoseProgramFailedEvenAgainstItself) {
  const auto against_itself = [&] {
    const std::string path = scratch.write("same.json", changed.dump());
    return run_heddle({"compare", path, path});
  };
  changed["exit_status"] = 1;
  EXPECT_THAT(against_baseline().out, HasSubstr("FAILED: the new run failed with exit status 1"));
  EXPECT_EQ(against_itself().status, 68);

  changed["exit_status"] = 68;  // It lost against an older baseline, and is now the baseline itself.
  EXPECT_EQ(against_itself().status, 0);
  changed["program_status"] = 68;
  EXPECT_EQ(against_itself().status, 68);

  changed["exit_status"] = 0;
  changed["kernels"].clear();
  EXPECT_EQ(against_itself().status, 68);
  EXPECT_THAT(against_itself().out, HasSubstr("has no launch"));
}

TEST_F(Compare, FailsOnALaunchThatIsNewlyRefused) {
  changed["refused_launches"] = 0;
  const std::string clean = scratch.write("clean.json", changed.dump());
  changed["refused_launches"] = 1;
  const std::string refused = scratch.write("refused.json", changed.dump());
  EXPECT_THAT(run_heddle({"compare", clean, refused}).out, HasSubstr("FAILED: the new run had 1 launch refused"));
  const Outcome same = run_heddle({"compare", refused, refused});
  EXPECT_EQ(same.status, 0);
  EXPECT_THAT(same.out, HasSubstr("note: the new run had 1 launch refused"));
}

TEST_F(Compare, AnAddedOrReorderedKernelFailsButMovesNoOtherLaunch) {
  nlohmann::json& kernels = changed["kernels"];
  std::swap(kernels[0], kernels[1]);
  EXPECT_THAT(against_baseline().out, HasSubstr("FAILED: the kernels are launched in another order; 0 of 2"));
  std::swap(kernels[0], kernels[1]);

  changed["elapsed_ns"] = 40733 / 1.4;
  nlohmann::json warm_up = kernels[0];
  warm_up["grid"] = {1, 1, 1};
  warm_up["cycles"] = 10;
  kernels.insert(kernels.begin(), warm_up);
  const Outcome outcome = against_baseline();
  EXPECT_EQ(outcome.status, 68);
  EXPECT_THAT(outcome.out,
              AllOf(ContainsRegex(" 0  transpose<0> +only in the new run"), HasSubstr("; 0 of 2 launches")));
}

TEST_F(Compare, GuardsElapsedTimeThoughNoLaunchMoved) {
  changed["copies"].back()["end_cycle"] = 40733 * 3;
  EXPECT_THAT(against_baseline().out, HasSubstr("FAILED: 0 of 2 launches moved by more than 1%; elapsed time moved by "
                                                "more than 1% (+200.00%)"));
  EXPECT_EQ(against_baseline({"--only", "elapsed_ns", "--allow-decrease"}).status, 68);
  EXPECT_EQ(against_baseline({"--only", "elapsed_ns", "--tolerance", "201"}).status, 0);
  EXPECT_EQ(against_baseline({"--only", "cycles"}).status, 0);
}

TEST_F(Compare, SaysThatTheCompilersDiffer) {
  EXPECT_THAT(against_baseline().out, Not(HasSubstr("compiler")));
  changed["compiler"] = "nvcc 12.4.1";
  const std::string baseline = scratch.write("nvcc.json", changed.dump());
  EXPECT_THAT(run_lifecycle("", {"--baseline", baseline}).err,
              ContainsRegex("compilers differ: nvcc 12.4.1 made the baseline's code, and clang [0-9]"));
}

TEST_F(Compare, SaysWhenOnlyOneRunWasOfSass) {
  changed["kernels"][0]["code"] = "sass";
  EXPECT_THAT(against_baseline().out, HasSubstr("only the new run ran SASS"));
}

TEST_F(Compare, FunctionalRunsHaveOnlyTheirCountsCompared) {
  changed["functional"] = true;
  expect_refusal(against_baseline(), "--functional run");
  const std::string before = scratch.write("before.json", changed.dump());
  scale("cycles", 2);
  const std::string after = scratch.write("after.json", changed.dump());
  EXPECT_EQ(run_heddle({"compare", before, after}).out, "passed: 0 of 2 launches moved by more than 1%\n");
  expect_refusal(run_heddle({"compare", before, after, "--only", "cycles"}), "has no cycles");
  scale("warp_instructions", 2);
  EXPECT_EQ(run_heddle({"compare", before, scratch.write("more.json", changed.dump())}).status, 68);
}

TEST_F(Compare, ABaselineIsBeatenInTimeAndNotInCycles) {
  const auto streams = [](Words options) {
    options.insert(options.end(), {"--config", "gtx480"});
    return run_program(example("streams"), options, {"300"});
  };
  const Outcome first = streams({});
  const std::string baseline = scratch.write("old.json", first.stats.dump());
  const Outcome serial = streams({"--baseline", baseline, "--set", "gpu.concurrent_kernels=1"});
  EXPECT_EQ(serial.status, 68);
  EXPECT_THAT(serial.err, HasSubstr("0 of 2 launches rose by more than 1%; elapsed time rose"));
  EXPECT_EQ(streams({"--baseline", baseline, "--set", "gpu.clock_mhz=700"}).status, 68);

  const Outcome faster =
      streams({"--baseline", baseline, "--set", "gpu.clock_mhz=2800", "--set", "gpu.launch_overhead=9000"});
  ASSERT_GT(faster.kernel()["cycles"].get<double>(), 1.05 * first.kernel()["cycles"].get<double>());
  EXPECT_EQ(faster.status, 0) << faster.err;
}

TEST_F(Compare, RefusesWhatIsNotStatistics) {
  for (const char* text : {"", "[1]", "{}", R"({"format": 1, "kernels": [{}]})", R"({"format": 1, "kern)"}) {
    expect_refusal(run_heddle({"compare", format_1(), scratch.write("bad.json", text)}),
                   "bad.json is not a statistics file");
  }
  changed["format"] = 2;
  expect_refusal(against_baseline(), "has format 2");
}

TEST_F(Compare, ARunWithABaselineFailsOnlyIfALaunchBecameSlower) {
  const auto with_overhead = [](const std::string& cycles, Words options) {
    options.insert(options.end(), {"--set", "gpu.launch_overhead=" + cycles});
    return run_lifecycle("", options);
  };
  const std::string baseline = scratch.write("old.json", with_overhead("100000", {}).stats.dump());
  EXPECT_EQ(with_overhead("50000", {"--baseline", baseline}).status, 0);
  EXPECT_EQ(with_overhead("102000", {"--baseline", baseline, "--tolerance", "2"}).status, 0);
  const Outcome slower = with_overhead("102000", {"--baseline", baseline});
  EXPECT_EQ(slower.status, 68);
  EXPECT_EQ(slower.out, "finished\n");
  EXPECT_THAT(slower.err, ContainsRegex("touch +cycles .* \\+1\\.[0-9]+%"));

  EXPECT_EQ(run_lifecycle("fail", {"--baseline", baseline}).status, 3);
  expect_refusal(run_lifecycle("", {"--baseline", scratch.path("absent.json")}), "absent.json");
  expect_refusal(run_lifecycle("", {"--baseline", baseline, "--functional"}), "--functional run");
  expect_refusal(run_lifecycle("", {"--tolerance", "2"}), "needs --baseline");
}

TEST_F(Compare, FormatOneStillHasNoKeyThatANewFileLacks) {
  const Outcome now =
      run_program(example("transpose"), {"--config", "gtx480", "--report", scratch.path("r.html")}, {"64"});
  for (const auto& [key, value] : changed.items()) EXPECT_TRUE(now.stats.contains(key)) << key;
  for (const auto& [key, value] : changed["kernels"][0].items()) EXPECT_TRUE(now.kernel().contains(key)) << key;
  EXPECT_EQ(run_heddle({"report", format_1(), "--out", scratch.path("old.html")}).status, 0);
}

}  // namespace
}  // namespace heddle::test
