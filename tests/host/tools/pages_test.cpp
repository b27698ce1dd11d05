#include <unistd.h>

#include <regex>

#include "tests/host/tools/tools.h"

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
  EXPECT_EQ(charts_in(page), 6U);
}

TEST_F(Page, ReportOfTwoRunsShowsWhatChangedAndKeepsSourceAsText) {
  const std::string before = scratch.write("before.json", run_lifecycle("").stats.dump());
  const std::string after = scratch.write("after.json", run_lifecycle("wide", {"--set", "gpu.sms=7"}).stats.dump());
  ASSERT_EQ(run_heddle({"report", before, after}).status, 0);
  EXPECT_THAT(rendered("after.html"),
              AllOf(HasSubstr(">gpu.sms<"), HasSubstr("Counters that changed"), HasSubstr("+3,100%"),
                    HasSubstr("&lt;/script&gt;"), Not(HasSubstr("markup"))));
}

TEST_F(Page, SweepHasAPlotForEachKey) {
  run_heddle({"sweep", "--compiler", "clang", "--vary", "config=g80,k20", "--vary", "gpu.sms=0,1,2", "--out",
              scratch.path(), example("matmul"), "--", "16"});
  const std::string page = rendered("plots.html");
  EXPECT_THAT(page, HasSubstr("4 of 6 points ran"));
  EXPECT_EQ(charts_in(page), 2U);
}

}  // namespace
}  // namespace heddle::test
