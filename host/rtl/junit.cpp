// Test results as CI servers read them.
#include <fmt/core.h>

#include <ostream>

#include "host/rtl/verification.h"

namespace heddle::rtl {
namespace {

std::string xml_text(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '<' || c == '>' || c == '&' || c == '"') {
      escaped += fmt::format("&#{};", static_cast<int>(c));
    } else {
      escaped += c == '\n' || (c >= ' ' && c <= '~') ? c : '?';
    }
  }
  return escaped;
}

}  // namespace

void write_junit(std::ostream& out, const std::vector<UnitResult>& results, uint64_t seed) {
  out << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"heddle verify\">\n";
  for (const UnitResult& result : results) {
    out << fmt::format(
        "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"0\">\n    <properties>\n"
        "      <property name=\"seed\" value=\"{}\"/>\n      <property name=\"line_coverage_percent\" "
        "value=\"{:.1f}\"/>\n"
        "    </properties>\n",
        result.unit, result.cases.size(), result.failures(), seed, result.coverage.percent());
    for (const CaseResult& one : result.cases) {
      out << fmt::format(R"(    <testcase classname="{}" name="{}" time="{:.3f}">)", result.unit, xml_text(one.name),
                         one.seconds);
      if (!one.failure.empty()) {
        out << fmt::format("<failure message=\"{}\">{}</failure>",
                           xml_text(one.failure.substr(0, one.failure.find('\n'))), xml_text(one.failure));
      }
      if (!one.remark.empty()) out << "<system-out>" << xml_text(one.remark) << "</system-out>";
      out << "</testcase>\n";
    }
    out << "  </testsuite>\n";
  }
  out << "</testsuites>\n";
}

}  // namespace heddle::rtl
