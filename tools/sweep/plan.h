// From a sweep's description to its points, each ready to run in a folder of its own.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tools/program/compiler.h"

namespace heddle::sweep {

using Words = std::vector<std::string>;

struct Axis {
  std::string key;  ///< A parameter, `config` or `program`.
  Words values;
};

/// Reads `KEY=A,B,C`. Throws std::runtime_error.
[[nodiscard]] Axis parse_axis(const std::string& text);

struct Sweep {
  std::string config;
  Words overrides;
  std::string program;
  Words arguments;
  Words run_options;           ///< Passed on to `heddle run`.
  Words plugins;               ///< The libraries that those options name, as built.
  bool has_own_files = false;  ///< Those options name RTL or firmware.
  bool resume = false;         ///< Keep earlier results even where they cannot be proved to hold.
  program::CompileOptions compile;
  std::vector<Axis> axes;
  std::filesystem::path folder;
};

inline constexpr const char* kNoiseFolder = "noise";
inline constexpr const char* kSeedKey = "gpu.placement_seed";

// The files in a point's folder.
inline constexpr const char* kConfigFile = "config.toml";
inline constexpr const char* kScriptFile = "run.sh";
inline constexpr const char* kStatisticsFile = "stats.json";
inline constexpr const char* kOutputFile = "stdout";
inline constexpr const char* kErrorFile = "stderr";

struct Point {
  Words values;                  ///< One for each axis.
  std::filesystem::path folder;  ///< Empty if it is invalid.
  std::string objection;         ///< Why it is invalid.
};

struct Plan {
  std::vector<Point> points;                  ///< Every combination, with the last axis changing fastest.
  std::vector<std::filesystem::path> to_run;  ///< The new folders. The others hold a result already.
  size_t doubted = 0;                         ///< Of those, how many Sweep::resume would have spared.
  std::vector<std::filesystem::path> inputs;  ///< The programs, and what compiling them read.
};

/// Each program is compiled once for each architecture. No earlier point's folder is touched.
/// Throws std::runtime_error for a mistake that spoils every point.
[[nodiscard]] Plan plan(const Sweep& sweep);

/// Each of `points` again, with gpu.placement_seed from 1 to `seeds` as its last value. Their folders are in
/// kNoiseFolder.
[[nodiscard]] Plan plan_placements(Sweep sweep, const std::vector<Point>& points, uint64_t seeds);

}  // namespace heddle::sweep
