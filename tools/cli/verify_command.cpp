#include <fmt/core.h>

#include "testbench/flow/planning.h"
#include "testbench/flow/sources.h"
#include "testbench/flow/verification.h"
#include "tools/cli/commands.h"
#include "tools/cli/file_roles.h"
#include "tools/cli/shared_options.h"
#include "tools/program/files.h"
#include "tools/report/junit.h"
#include "tools/session/messages.h"

namespace heddle::cli {

int verify_command(const Words& words) {
  constexpr uint64_t kGreatestEffort = 10'000;
  CommandLine line("verify [OPTIONS] UNITS",
                   "Runs each unit's RTL twin against its model, under directed and seeded random traffic.\n"
                   "UNITS is `all` or a comma-separated list. The exit status is 67 if a test fails.");
  rtl::VerifyOptions options;
  rtl::UserRtl user;
  std::string junit;
  line.option("config", "NAME|FILE.toml", options.config, "Test this GPU's parameters, rather than the bench's sets.");
  line.option("set", "KEY=VALUE", options.overrides, "Change one parameter. May be repeated.");
  declare(line, user);
  line.option("seed", "N", options.seed, "Of the random traffic. The default is 1.");
  line.option("effort", "N", options.effort, "Run N times as much random traffic.");
  line.option("scenario", "NAME", options.scenario, "Run only this scenario.");
  line.option("waves", "FILE.fst", options.waves, "Write its waves. Needs one unit, --config and --scenario.");
  line.option("junit", "FILE.xml", junit, "Write the results as JUnit XML.");
  line.option("min-coverage", "PERCENT", options.least_coverage, "Fail if a unit's line coverage is lower.");
  line.flag("strict", options.strict, "Fail on a warning of `verilator -Wall`.");
  line.flag("fail-fast", options.fail_fast, "Stop at the first failure.");
  const Words units = rtl::parse_units(line.parse(words, 1, 1)[0]);

  if (options.effort == 0 || options.effort > kGreatestEffort) {
    line.reject(fmt::format("--effort must be from 1 to {}", kGreatestEffort));
  }
  if (!options.waves.empty() && (units.size() != 1 || options.config.empty() || options.scenario.empty())) {
    line.reject("--waves needs one unit, --config and --scenario");
  }
  FileRoles files;
  files.reads_config(options.config);
  const rtl::Sources sources(user);
  files.reads("RTL of --rtl-dir or --rtl-files", sources.inputs());
  files.writes("--junit", junit);
  files.writes("--waves", options.waves);
  sources.require_used_by(units);

  std::vector<report::TestCase> cases;
  size_t failures = 0;
  for (const std::string& unit : units) {
    if (options.fail_fast && failures != 0) break;
    const rtl::UnitResult result = rtl::verify(unit, sources, options);
    for (const rtl::CaseResult& one : result.cases) cases.push_back({unit + " " + one.name, one.failure});
    failures += result.failures();
  }
  if (!junit.empty()) program::write_file(junit, report::to_junit("heddle verify", cases));
  fmt::print("{} of {} tests passed with seed {}\n", cases.size() - failures, cases.size(), options.seed);
  return failures == 0 ? 0 : static_cast<int>(session::Verdict::kRtlMismatch);
}

}  // namespace heddle::cli
