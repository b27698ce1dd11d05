#include "host/report/comparison.h"

#include <fmt/format.h>

#include <cmath>
#include <optional>

#include "configs/text.h"
#include "host/report/metrics.h"
#include "host/report/statistics_reader.h"
#include "host/report/table.h"
#include "host/report/wording.h"

namespace heddle::report {
namespace {

using Keys = std::vector<std::string>;

constexpr size_t kMostRows = 40;

struct Figures {
  std::string name;
  std::vector<std::optional<double>> values;  ///< One for each key; a file of another version may lack some.
};

struct Side {
  std::vector<Figures> launches;
  bool functional = false;
  bool complete = true;
};

Keys default_keys() {
  Keys keys = {"cycles", "active_cycles", "registers_per_thread"};
  for (const CounterSpec& counter : counter_specs()) keys.emplace_back(counter.name);
  return keys;
}

[[noreturn]] void reject_key(const std::string& path, const std::string& key, const Json& kernel) {
  Keys known;
  for (const auto& [name, value] : kernel.items()) {
    if (value.is_number()) known.push_back(name);
  }
  throw std::runtime_error(
      fmt::format("{} has no figure '{}'; did you mean '{}'?", path, key, nearest_name(key, known)));
}

Side read_side(const std::string& path, const Keys& keys, bool keys_required) {
  Side side;
  Json rest = read_statistics(path, [&](Json& kernel) {
    Figures& figures = side.launches.emplace_back();
    figures.name = kernel["name"];
    for (const std::string& key : keys) {
      const Json& value = kernel[key];
      if (keys_required && !value.is_number()) reject_key(path, key, kernel);
      figures.values.push_back(value.is_number() ? std::optional(value.get<double>()) : std::nullopt);
    }
  });
  side.functional = rest["functional"] == true;
  side.complete = rest["complete"] != false;
  return side;
}

std::string run_mismatch(const Side& before, const Side& after) {
  if (before.launches.size() != after.launches.size()) {
    return fmt::format("the baseline has {}, and the new run {}", counted(before.launches.size(), "launch"),
                       after.launches.size());
  }
  if (!before.complete || !after.complete)
    return before.complete ? "the new run is incomplete" : "the baseline is incomplete";
  return "";
}

std::string figure(double value) {
  return value >= 0 && value < 1e18 && value == std::floor(value) ? with_commas(static_cast<uint64_t>(value))
                                                                  : fmt::format("{}", value);
}

/// Rows of key, baseline, new value and change.
Table moves(const Figures& before, const Figures& after, const Keys& keys, const Tolerance& tolerance) {
  if (before.name != after.name) return {{"name", before.name, after.name, ""}};
  Table rows;
  for (size_t i = 0; i < keys.size(); ++i) {
    if (!before.values[i] || !after.values[i]) continue;
    const double old = *before.values[i];
    const double change = *after.values[i] - old;
    if (100 * (tolerance.allow_decrease ? change : std::abs(change)) <= tolerance.percent * old) continue;
    rows.push_back({keys[i], figure(old), figure(*after.values[i]),
                    old == 0 ? "from 0" : fmt::format("{:+.2f}%", percent(change, old))});
  }
  return rows;
}

}  // namespace

bool is_timed(const std::string& path) { return !read_side(path, {}, false).functional; }

Comparison compare(const std::string& baseline_path, const std::string& new_path, const Tolerance& tolerance) {
  const Keys keys = tolerance.keys.empty() ? default_keys() : tolerance.keys;
  const Side before = read_side(baseline_path, keys, !tolerance.keys.empty());
  const Side after = read_side(new_path, keys, !tolerance.keys.empty());
  if (before.functional != after.functional) {
    throw std::runtime_error(fmt::format("only {} comes from a --functional run, which has no timing",
                                         before.functional ? baseline_path : new_path));
  }

  Comparison result;
  const std::string mismatch = run_mismatch(before, after);
  result.cases.push_back({"launches", mismatch});
  Table table = {{"launch", "kernel", "figure", "baseline", "new", "change"}};
  const size_t pairs = std::min(before.launches.size(), after.launches.size());
  size_t moved = 0;
  for (size_t launch = 0; launch < pairs; ++launch) {
    const std::string& name = before.launches[launch].name;
    TestCase& test = result.cases.emplace_back(TestCase{fmt::format("{}: {}", launch, name), ""});
    for (const auto& move : moves(before.launches[launch], after.launches[launch], keys, tolerance)) {
      table.push_back({std::to_string(launch), name, move[0], move[1], move[2], move[3]});
      test.failure += fmt::format("{} went from {} to {} {}\n", move[0], move[1], move[2], move[3]);
    }
    moved += test.failure.empty() ? 0 : 1;
  }

  const size_t left_out = table.size() - std::min(table.size(), kMostRows + 1);
  table.resize(table.size() - left_out);
  if (moved != 0) result.text = to_text(table);
  if (left_out != 0) result.text += fmt::format("and {} more\n", with_commas(left_out));
  result.passed = moved == 0 && mismatch.empty();
  result.text += fmt::format("{}: {}{}{} of {} {} by more than {}%\n", result.passed ? "passed" : "FAILED", mismatch,
                             mismatch.empty() ? "" : "; ", moved, counted(pairs, "launch"),
                             tolerance.allow_decrease ? "rose" : "moved", tolerance.percent);
  return result;
}

}  // namespace heddle::report
