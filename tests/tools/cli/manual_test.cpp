#include <regex>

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

/// Runs each `$ command` in a page's console blocks, from a folder that has the examples. The lines shown after it
/// must be in its output, in order, where `...` stands for anything and `~N` for a number within a factor of two.
class Transcript : public testing::TestWithParam<std::string> {
 protected:
  std::string output_of(const std::string& command) {
    const std::string prelude = R"(cd "$1"; heddle=$2; heddle() {
      case $1 in run|sweep) "$heddle" "$1" --compiler clang "${@:2}";; *) "$heddle" "$@";; esac
    }; exec 2>&1; )";
    return run_command({"bash", "-c", prelude + command, "bash", scratch_.path(), heddle_path()}).out;
  }

  static std::string replaced(const std::string& text, const char* pattern, const char* with) {
    return std::regex_replace(text, std::regex(pattern), with);
  }

  /// Finds the line in `unread`, and drops all up to its end.
  static void expect_line(const std::string& line, std::string& unread) {
    const std::string literal = replaced(line, R"([\[\]()+*?|.])", R"(\$&)");
    const std::string pattern = replaced(
        replaced(replaced(literal, R"((\\\.){3})", ".*"), R"(~[0-9,]+(\\\.[0-9]+)?)", "([0-9,.]+)"), " +", " +");
    std::smatch found;
    ASSERT_TRUE(std::regex_search(unread, found, std::regex(pattern))) << line << "\nis not in\n" << unread;
    size_t capture = 0;
    for (size_t mark = line.find('~'); mark != std::string::npos; mark = line.find('~', mark + 1)) {
      const double ratio =
          std::stod(replaced(found[++capture], ",", "")) / std::stod(replaced(line.substr(mark + 1), ",", ""));
      EXPECT_TRUE(ratio > 0.5 && ratio < 2) << line << "\nis now\n" << found[0];
    }
    unread = found.suffix();
  }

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
      unread = output_of(line.substr(2));
      EXPECT_THAT(unread, Not(HasSubstr("heddle: error"))) << line;
    } else if (in_console) {
      expect_line(line, unread);
      ++checked;
    }
  }
  EXPECT_GT(checked, 0U);
}

INSTANTIATE_TEST_SUITE_P(Manual, Transcript,
                         testing::Values("README.md", "docs/tour.md", "docs/extending.md", "docs/plugins/warp_limit.md",
                                         "docs/plugins/ccws.md", "docs/plugins/xor_banks.md",
                                         "docs/plugins/tlm_memory.md"),
                         [](const auto& page) { return std::filesystem::path(page.param).stem().string(); });

}  // namespace
}  // namespace heddle::test
