// What moved between two statistics files.
#pragma once

#include <string>
#include <vector>

#include "host/report/junit.h"

namespace heddle::report {

struct Tolerance {
  double percent = 1;
  std::vector<std::string> keys;  ///< Of a launch. If empty: its cycles, its registers and every counter.
  bool allow_decrease = false;
};

struct Comparison {
  bool passed = true;
  std::string text;             ///< A table of the moves, then the verdict.
  std::vector<TestCase> cases;  ///< One for the runs as a whole, and one for each pair of launches.
};

/// Pairs launches by index. Throws std::runtime_error if the files cannot be read or compared.
[[nodiscard]] Comparison compare(const std::string& baseline_path, const std::string& new_path,
                                 const Tolerance& tolerance);

/// Whether a statistics file has cycles to compare. Throws std::runtime_error if it cannot be read.
[[nodiscard]] bool is_timed(const std::string& path);

}  // namespace heddle::report
