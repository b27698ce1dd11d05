#include <unistd.h>

#include <regex>

#include "tests/tools/cli/tools.h"

namespace heddle::test {
namespace {

class Page : public testing::Test {
 protected:
  void SetUp() override {
    if (!program::find_on_path("chromium")) GTEST_SKIP() << "chromium is not installed";
  }

  /// The page after its scripts have run, without them.
  std::string rendered(const std::string& name) {
    Words words = {"chromium",
                   "--headless",
                   "--disable-gpu",
                   "--disable-quic",
                   "--no-first-run",
                   "--disable-background-networking",
                   "--disable-component-update",
                   "--disable-sync",
                   "--enable-logging=stderr",
                   "--user-data-dir=" + scratch.path("profile"),
                   "--dump-dom",
                   "file://" + scratch.path(name)};
    if (geteuid() == 0) words.emplace_back("--no-sandbox");  // It does not start as root otherwise.
    const Outcome outcome = run_command(words);
    EXPECT_THAT(outcome.err, Not(HasSubstr("Uncaught")));
    return outcome.out.substr(outcome.out.rfind("</script>"));
  }

  /// Chart.js gives each canvas a style when it draws on it.
  static size_t charts_in(const std::string& page) {
    const std::regex drawn("<canvas[^>]*style=");
    return std::distance(std::sregex_iterator(page.begin(), page.end(), drawn), std::sregex_iterator());
  }

  Scratch scratch;
};

TEST_F(Page, ReportShowsTheConflictingLineAndItsInstructions) {
  run_program(example("transpose"), {"--config", "gtx480", "--report", scratch.path("report.html")}, {"64"});
  const std::string page = rendered("report.html");
  EXPECT_THAT(page, AllOf(HasSubstr("<h2>transpose&lt;0&gt;</h2>"), HasSubstr("32 wavefronts at transpose.cu:18"),
                          HasSubstr("= tile[x][y];"), HasSubstr("ld.shared")));
  EXPECT_EQ(charts_in(page), 14U);
}

TEST_F(Page, ReportOfTwoRunsShowsWhatChangedAndKeepsSourceAsText) {
  const std::string before = scratch.write("before.json", run_lifecycle("").stats.dump());
  const std::string after = scratch.write("after.json", run_lifecycle("wide", {"--set", "gpu.sms=7"}).stats.dump());
  ASSERT_EQ(run_heddle({"report", before, after}).status, 0);
  EXPECT_THAT(rendered("after.html"),
              AllOf(HasSubstr(">gpu.sms<"), HasSubstr("Counters that changed"), HasSubstr("+3,100%"),
                    HasSubstr("&lt;/script&gt;"), Not(HasSubstr("markup"))));
}

TEST_F(Page, ComparisonPairsLaunchesByKernelAndColoursByWhatIsBetter) {
  nlohmann::json before = nlohmann::json::parse(read_text(data_path("format_1.json")));
  before["kernels"][0]["l2_hit_sectors"] = 100;
  nlohmann::json after = before;
  after["compiler"] = "clang 14.0.6";
  after["config"]["gpu.clock_mhz"] = 2800;
  after["elapsed_ns"] = 40733 / 2.8;
  for (nlohmann::json& kernel : after["kernels"]) kernel["nanoseconds"] = kernel["nanoseconds"].get<double>() / 2;
  after["kernels"][0]["l2_hit_sectors"] = 130;
  after["kernels"][0]["cycles"] = 9498 * 1.5;
  after["kernels"][0]["shared_bank_conflicts"] = 2 * before["kernels"][0]["shared_bank_conflicts"].get<int>();
  after["kernels"][1]["name"] = "renamed";
  std::swap(after["kernels"][0], after["kernels"][1]);
  run_heddle({"report", scratch.write("before.json", before.dump()), scratch.write("after.json", after.dump())});
  EXPECT_THAT(rendered("after.html"),
              AllOf(HasSubstr(R"(14.55 µs, against 29.1 µs in the baseline <span class="better">-50%)"),
                    HasSubstr(R"(<td class="figure"><span class="better">-50%)"), HasSubstr(R"("better">+30%)"),
                    HasSubstr(R"("worse">+100%)"), HasSubstr("<span>+50%"), HasSubstr("only in this run"),
                    ContainsRegex("Only in the baseline.*transpose&lt;1&gt;"), HasSubstr("compilers differ")));
}

TEST_F(Page, ARunThatWentWrongSaysSoAndWinsNothing) {
  nlohmann::json failed = run_lifecycle("fail").stats;
  failed["refused_launches"] = 2;
  const std::string stopped =
      scratch.write("stopped.json", run_lifecycle("spin", {"--max-cycles", "100000"}).stats.dump());
  run_heddle({"report", stopped, scratch.write("failed.json", failed.dump())});
  EXPECT_THAT(rendered("failed.html"),
              AllOf(HasSubstr("This run failed with exit status 3"), HasSubstr("This run had 2 launches refused"),
                    ContainsRegex("The baseline is incomplete.*--max-cycles .exit status 66"),
                    Not(HasSubstr("in the baseline"))));
}

TEST_F(Page, FunctionalRunsShowNoTime) {
  const std::string before = scratch.write("before.json", run_lifecycle("", {"--functional"}).stats.dump());
  const std::string after = scratch.write("after.json", run_lifecycle("wide", {"--functional"}).stats.dump());
  run_heddle({"report", before, after});
  EXPECT_THAT(rendered("after.html"),
              AllOf(HasSubstr("not timed"), HasSubstr("+3,100%"), Not(HasSubstr("cycles")), Not(HasSubstr("µs"))));
}

TEST_F(Page, ReportOpensOnTheSlowestLaunchWithItsProfileHoweverLateItCame) {
  run_lifecycle("growing", {"--set", "gpu.sms=1", "--report", scratch.path("report.html")});
  EXPECT_THAT(rendered("report.html"), AllOf(HasSubstr(R"(chosen"><td class="figure">49<)"), HasSubstr("grid 100 "),
                                             HasSubstr("st.global"), HasSubstr("L1 had 16 KiB")));
}

TEST_F(Page, SweepHasAPlotForEachKey) {
  run_heddle({"sweep", "--compiler", "clang", "--vary", "config=g80,k20", "--vary", "gpu.sms=0,1,2", "--out",
              scratch.path(), example("matmul"), "--", "16"});
  const std::string page = rendered("plots.html");
  EXPECT_THAT(page, AllOf(HasSubstr("4 of 6 points ran"), HasSubstr("elapsed_ns against gpu.sms")));
  EXPECT_EQ(charts_in(page), 3U);  // The third is of time against energy.
}

}  // namespace
}  // namespace heddle::test
