// What a sweep's points came to.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "host/report/table.h"
#include "host/sweep/plan.h"
#include "tlm/stats/records.h"

namespace heddle::sweep {

struct Area {
  uint64_t logic_cells = 0;
  uint64_t memory_bits = 0;
};

struct PointResult {
  Point point;
  std::string status;  ///< `ok`, `invalid` or `failed`.
  std::string reason;  ///< What went wrong, on one line.
  // Each summed over the launches.
  uint64_t cycles = 0;
  model::Counters counters;
  std::vector<std::pair<std::string, uint64_t>> cycles_by_kernel;
  std::optional<Area> area;

  [[nodiscard]] bool ok() const { return status == "ok"; }
};

/// From what is in the point's folder now.
[[nodiscard]] PointResult read_result(const Point& point);

struct Results {
  std::vector<Axis> axes;
  std::vector<PointResult> points;
};

/// For results.csv.
[[nodiscard]] report::Table full_table(const Results& results);
/// For the terminal.
[[nodiscard]] report::Table brief_table(const Results& results);
void write_plots(std::ostream& out, const Results& results);

}  // namespace heddle::sweep
