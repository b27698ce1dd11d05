// Runs the kernels of these tests.
#pragma once

#include <gmock/gmock.h>

#include <cstdint>
#include <string>
#include <vector>

#include "tests/support/run_heddle.h"

namespace heddle::test {

inline const Words kPresets{"g80", "gt200",  "gtx480", "gtx460", "gtx660ti", "gtx760",
                            "k20", "gtx980", "v100",   "a100",   "h100",     "h200"};

inline Outcome run_on(const std::string& program, const std::string& preset, const std::vector<int>& numbers,
                      const Words& settings, Words arguments = {}) {
  Words options{"--config", preset, "--cold-caches"};
  for (const std::string& setting : settings) options.insert(options.end(), {"--set", setting});
  for (const int number : numbers) arguments.push_back(std::to_string(number));
  return run_program(source_path(program), options, arguments);
}

/// One of kernels.cu. Page walks are left out: only a first launch has them, and these launches are compared.
inline Outcome run_kernel(const std::string& preset, const std::string& what, const std::vector<int>& numbers,
                          Words settings = {}) {
  settings.insert(settings.begin(), "sm.translation_latency=0");
  Outcome outcome = run_on("tests/textbook/kernels.cu", preset, numbers, settings, {what});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return outcome;
}

/// One of the programs recorded on an H100.
inline Outcome run_recorded(const std::string& preset, const std::string& name, const std::vector<int>& numbers,
                            const Words& settings = {}) {
  return run_on("tests/silicon/programs/" + name + ".cu", preset, numbers, settings);
}

inline int64_t figure(const Outcome& outcome, const char* key, size_t launch = 0) {
  return outcome.kernel(launch).at(key).get<int64_t>();
}

inline std::vector<int64_t> each_launch(const Outcome& outcome, const char* key) {
  std::vector<int64_t> figures;
  for (const auto& kernel : outcome.stats.at("kernels")) figures.push_back(kernel.at(key).get<int64_t>());
  return figures;
}

/// How much longer the second launch took than the first, which leaves out what both spend on starting and ending.
inline double extra_cycles(const Outcome& outcome) {
  return static_cast<double>(figure(outcome, "cycles", 1) - figure(outcome, "cycles", 0));
}

}  // namespace heddle::test
