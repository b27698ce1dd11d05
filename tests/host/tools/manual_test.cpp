#include <regex>

#include "tests/host/tools/tools.h"

namespace heddle::test {
namespace {

TEST(Manual, ReferencePagesAreUpToDate) {
  for (const std::string page : {"keys", "counters"}) {
    EXPECT_EQ(read_text(source_path("docs/" + page + ".md")), run_command({HEDDLE_REFERENCE, page}).out)
        << "run scripts/build update_docs";
  }
}

TEST(Manual, DescribesEveryKeyOfTheStatisticsFile) {
  Scratch scratch;
  const std::string manual = read_text(source_path("docs/statistics.md")) + read_text(source_path("docs/counters.md"));
  const Outcome run = run_program(example("transpose"), {"--config", "gtx480", "--timeline", scratch.path("t.json")}, {"32"});
  for (const nlohmann::json& object : {run.stats, run.kernel(), run.kernel()["lines"].back(), run.stats["copies"][0]}) {
    for (const auto& [key, value] : object.items()) EXPECT_NE(manual.find('`' + key + '`'), std::string::npos) << key;
  }
}

/// Runs each `$ command` in a page's console blocks, from a folder that has the examples. The lines shown after it
/// must be in its output, in order, where `...` stands for anything.
class Transcript : public testing::TestWithParam<std::string> {
 protected:
  std::string output_of(const std::string& command) {
    const std::string prelude = R"(cd "$1"; heddle=$2; heddle() {
      case $1 in run|sweep) "$heddle" "$@" --compiler clang;; *) "$heddle" "$@";; esac
    }; exec 2>&1; )";
    return run_command({"bash", "-c", prelude + command, "bash", scratch_.path(), heddle_path()}).out;
  }

  static std::string squeezed(const std::string& text) { return std::regex_replace(text, std::regex(" +"), " "); }

  Scratch scratch_;
};

TEST_P(Transcript, IsWhatTheCommandsPrint) {
  std::filesystem::create_directory_symlink(source_path("examples"), scratch_.path("examples"));
  bool in_console = false;
  size_t checked = 0;
  std::string unread;
  for (const std::string& line : split(read_text(source_path(GetParam())), '\n')) {
    if (line.starts_with("```")) {
      in_console = line == "```console";
    } else if (in_console && line.starts_with("$ ")) {
      unread = squeezed(output_of(line.substr(2)));
      EXPECT_THAT(unread, Not(HasSubstr("heddle: error"))) << line;
    } else if (in_console) {
      for (const std::string& piece : split(std::regex_replace(squeezed(line), std::regex("\\.\\.\\."), "\n"), '\n')) {
        ASSERT_THAT(unread, HasSubstr(piece));
        unread.erase(0, unread.find(piece) + piece.size());
        ++checked;
      }
    }
  }
  EXPECT_GT(checked, 0U);
}

INSTANTIATE_TEST_SUITE_P(Manual, Transcript, testing::Values("docs/tour.md", "docs/extending.md"),
                         [](const auto& page) { return std::filesystem::path(page.param).stem().string(); });

}  // namespace
}  // namespace heddle::test
