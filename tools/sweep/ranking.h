// The figures by which a sweep's points can be judged, and how each point stands among those of its program.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tools/sweep/results.h"

namespace heddle::sweep {

inline constexpr const char* kElapsedColumn = "elapsed_ns";
inline constexpr const char* kEnergyColumn = "energy_joules";
inline constexpr const char* kNanosecondsOf = "nanoseconds of ";  ///< Before a kernel's name.

/// A numeric column of results.csv.
struct Figure {
  std::string heading;
  std::function<std::optional<double>(const PointResult&)> value;  ///< Empty for a point that is not ok.
  bool more_is_better = false;
};

/// What the simulation found, with columns for each kernel of these points.
[[nodiscard]] std::vector<Figure> simulated_figures(const std::vector<PointResult>& points);
/// Those of them that are joules or watts, with a column for each unit of these points.
[[nodiscard]] std::vector<Figure> energy_figures(const std::vector<PointResult>& points);
/// What synthesis found.
[[nodiscard]] std::vector<Figure> area_figures();

/// Throws std::runtime_error if these points have no such column.
[[nodiscard]] Figure find_figure(const std::string& heading, const std::vector<PointResult>& points);
/// Whether only the results can tell if there is such a column.
[[nodiscard]] bool is_of_a_kernel_or_unit(const std::string& heading);

class Ranking {
 public:
  Ranking(const Results& results, Figure figure);

  /// From 1, and the same for equals.
  [[nodiscard]] std::optional<size_t> rank(const PointResult& result) const;
  /// Such as `+27.3%`.
  [[nodiscard]] std::string against_best(const PointResult& result) const;
  /// Whether no point does better in this figure, in energy or in area without doing worse in another.
  [[nodiscard]] bool is_on_pareto_front(const PointResult& result) const;

 private:
  /// The figure, with the sign that makes less better.
  [[nodiscard]] std::optional<double> cost(const PointResult& result) const;
  /// What the Pareto front weighs. Empty if the point lacks something that others have.
  [[nodiscard]] std::optional<std::array<double, 4>> front_costs(const PointResult& result) const;

  const Results& results_;
  Figure figure_;
  bool has_energy_ = false;
  bool has_area_ = false;
  std::map<std::string, std::vector<double>> costs_;  ///< By program, in order.
};

}  // namespace heddle::sweep
