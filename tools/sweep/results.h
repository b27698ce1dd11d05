// What a sweep's points came to.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tlm/core/records.h"
#include "tools/sweep/plan.h"

namespace heddle::sweep {

/// Of the units that were synthesized, over the whole GPU.
struct Area {
  double area_um2 = 0;
  double logic_cells = 0;
  double memory_bits = 0;
  double critical_path_ns = 0;
  bool misses_clock = false;  ///< Its logic is slower, for its clock, than the baseline's.
};

/// Summed over a kernel's launches.
struct KernelTotal {
  std::string name;
  uint64_t cycles = 0;
  double nanoseconds = 0;
};

struct PointResult {
  Point point;
  std::string status;  ///< `ok`, `invalid` or `failed`.
  std::string reason;  ///< What went wrong, on one line.
  std::string untimed_part;
  std::string compiler;
  std::optional<double> elapsed_ns;     ///< A functional run has none, and its cycles mean nothing.
  std::optional<double> energy_joules;  ///< Over that time; a point of an earlier version has none.
  std::vector<std::pair<std::string, double>> joules_by_unit;
  std::string energy_basis;
  // Each summed over the launches.
  uint64_t cycles = 0;
  model::Counters counters;
  std::map<std::string, uint64_t> added_counters;
  std::vector<KernelTotal> kernels;
  std::optional<Area> area;

  [[nodiscard]] bool ok() const { return status == "ok"; }
};

/// From what is in the point's folder now.
[[nodiscard]] PointResult read_result(const Point& point);

/// In the order of their first launch.
[[nodiscard]] Words kernel_names(const std::vector<PointResult>& points);

struct Results {
  std::vector<Axis> axes;
  std::vector<PointResult> points;
  std::string ranked_by;                ///< The heading of a Figure.
  std::vector<PointResult> placements;  ///< Best points again under other placements, with the seed as a last value.

  /// Points compete only with those of their own program. Empty where the sweep has just one.
  [[nodiscard]] std::string program_of(const PointResult& result) const;
};

}  // namespace heddle::sweep
