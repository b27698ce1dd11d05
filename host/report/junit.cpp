#include "host/report/junit.h"

#include <fmt/core.h>

#include <algorithm>

namespace heddle::report {
namespace {

std::string xml_text(const std::string& text) {
  std::string escaped;
  for (const char letter : text) {
    if (std::string_view("<>&\"\n").find(letter) != std::string_view::npos) {
      escaped += fmt::format("&#{};", int{letter});
    } else {
      escaped += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;  // XML has no other control characters.
    }
  }
  return escaped;
}

}  // namespace

std::string to_junit(const std::string& suite, const std::vector<TestCase>& cases) {
  const auto failures = std::ranges::count_if(cases, [](const TestCase& each) { return !each.failure.empty(); });
  std::string xml = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite name=\"{}\" tests=\"{}\" "
      "failures=\"{}\">\n",
      xml_text(suite), cases.size(), failures);
  for (const TestCase& each : cases) {
    xml += fmt::format(R"(<testcase classname="{}" name="{}">)", xml_text(suite), xml_text(each.name));
    if (!each.failure.empty()) xml += fmt::format(R"(<failure message="{0}">{0}</failure>)", xml_text(each.failure));
    xml += "</testcase>\n";
  }
  return xml + "</testsuite>\n</testsuites>\n";
}

}  // namespace heddle::report
