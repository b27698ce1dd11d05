// A sweep's results as a spreadsheet, a terminal and a browser show them.
#pragma once

#include <filesystem>

#include "tools/report/table.h"
#include "tools/sweep/results.h"

namespace heddle::sweep {

inline constexpr const char* kTableFile = "results.csv";
inline constexpr const char* kPlotsFile = "plots.html";
inline constexpr const char* kNoiseFile = "noise.csv";

/// For the terminal.
[[nodiscard]] report::Table brief_table(const Results& results);

/// Writes those files, and the points' reports. A table that is there already, and has good points that the new one
/// lacks, stays as results.N.csv, since nothing else says what their folders are.
void publish(const Results& results, const Sweep& sweep);

}  // namespace heddle::sweep
