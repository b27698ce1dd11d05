#include "tests/host/tools/tools.h"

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
              AllOf(HasSubstr(R"(tests="3" failures="1")"), HasSubstr("0: transpose&#60;0&#62;\"><failure")));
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
