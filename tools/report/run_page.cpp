#include "tools/report/run_page.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "configs/derived.h"
#include "configs/schema.h"
#include "tlm/core/capabilities.h"
#include "tools/program/files.h"
#include "tools/report/bank_phases.h"
#include "tools/report/caveats.h"
#include "tools/report/metrics.h"
#include "tools/report/page.h"
#include "tools/report/pairing.h"
#include "tools/report/ranges.h"
#include "tools/report/statistics.h"
#include "tools/report/statistics_reader.h"
#include "tools/report/whole_run.h"

namespace heddle::report {
namespace {

using Indices = std::set<size_t>;

constexpr size_t kMostLaunches = 200;
constexpr size_t kMostRangesShown = 2000;
constexpr size_t kLaunchesOfEach = 8;  ///< Of each kernel, and of each other reason for showing one.

/// Occupancy as each of a block's three demands varies and the other two stay. A level stretch has just its ends.
Json occupancy_curves(const Json& kernel, const firmware::Capabilities& gpu) {
  const std::array<uint32_t, 3> shape = kernel.at("block");
  const firmware::BlockDemand actual{.threads = shape[0] * shape[1] * shape[2],
                                     .registers_per_thread = kernel.at("registers_per_thread"),
                                     .shared_bytes = kernel.at("static_shared_bytes").get<uint32_t>() +
                                                     kernel.at("dynamic_shared_bytes").get<uint32_t>()};
  const auto filled = [&](const firmware::BlockDemand& demand) {
    const firmware::Occupancy result = firmware::occupancy(gpu, demand);
    return rounded(percent(result.blocks_per_sm * result.warps_per_block, gpu.warps_per_sm));
  };
  const auto curve = [&](uint32_t firmware::BlockDemand::*varied, uint32_t first, uint32_t last, uint32_t step) {
    Json points = Json::array();
    for (firmware::BlockDemand demand = actual; first <= last; first += step) {
      demand.*varied = first;
      const double level = filled(demand);
      const size_t count = points.size();
      if (count >= 2 && points[count - 2][1] == level && points[count - 1][1] == level) points.erase(count - 1);
      points.push_back({first, level});
    }
    return Json{{"actual", actual.*varied}, {"points", points}};
  };
  return {{"percent", filled(actual)},
          {"threads", curve(&firmware::BlockDemand::threads, 32, gpu.max_threads_per_block, 32)},
          {"registers", curve(&firmware::BlockDemand::registers_per_thread, 1, gpu.max_registers_per_thread, 1)},
          {"shared", curve(&firmware::BlockDemand::shared_bytes, 0, gpu.max_shared_opt_in,
                           std::max(gpu.max_shared_opt_in / 256, 1U))}};
}

/// In bytes per nanosecond.
Json peak_bandwidths(const Config& config) {
  const double l2_bytes = config.dram_channels * config.l2_slices_per_channel * config.l2_slice_rate;
  return {{"l2", l2_bytes / l2_period(config) * config.clock_mhz / 1000},
          {"dram", config.dram_channels * config.dram_channel_bits / 8.0 * config.dram_data_rate / 1000}};
}

/// Through the schema, so that a file edited by hand cannot bring a value out of range.
Config config_of(const Json& values) {
  Config config;
  for (const ParameterSpec& parameter : parameter_specs()) {
    const auto value = values.find(parameter.key);
    if (value == values.end()) continue;
    const std::string text = value->is_string() ? value->get<std::string>() : dump(*value);
    // Any other choice has come from a plugin.
    if (parameter.choices.empty() || std::ranges::count(parameter.choices, text) != 0) assign(config, parameter, text);
  }
  if (std::min({config.max_threads, config.register_unit, config.warp_granularity, config.shared_unit}) == 0) {
    throw std::runtime_error("its configuration is incomplete");
  }
  return config;
}

/// A statistics file, of which only an outline is held. The launches that are shown come from a second reading.
class Outline {
 public:
  explicit Outline(const std::string& path) : name_(path), path_(path) {
    if (std::error_code error; std::filesystem::is_other(path, error)) {  // A pipe can be read only once.
      path_ = spool_.emplace().path() / path_.filename();
      program::write_file(path_, program::read_file(path));
    }
    run_ = read_statistics(path_, [&](Json& kernel) {
      launches_.emplace_back(kernel);
      cycles_.push_back(kernel["cycles"]);
      const Json time = member(kernel, "nanoseconds");
      nanoseconds_.push_back(time.is_number() ? time.get<double>() : 0);
      const std::vector<std::string> ranges = kernel.value("nvtx_ranges", std::vector<std::string>{});
      time_by_range_.add(ranges, nanoseconds_.back());
      instructions_by_range_.add(ranges, kernel.value("warp_instructions", 0.0));
      stand_ins_ += kernel.contains("stand_in_for") ? 1 : 0;
    });
  }

  [[nodiscard]] const Json& run() const { return run_; }
  [[nodiscard]] const std::vector<LaunchIdentity>& launches() const { return launches_; }
  [[nodiscard]] double time(size_t launch) const { return nanoseconds_[launch]; }

  [[nodiscard]] Json page_data(const Indices& shown) const {
    Json data = run_;
    size_t launch = 0;
    WholeRun whole;
    std::map<std::string, size_t> seen;
    const auto take = [&](Json& kernel) {
      whole.add_launch(kernel);
      kernel["number"] = std::exchange(kernel["launch"], launch);
      kernel["nth"] = seen[kernel["name"]]++;
      if (shown.contains(launch++)) data["kernels"].push_back(std::move(kernel));
    };
    (void)read_statistics(path_, take, {}, [&](const Json& work) {
      work.contains("name") ? whole.add_launch(work) : whole.add_copy(work);
    });
    data["whole"] = whole.page_data();
    try {
      const Config config = config_of(data["config"]);
      const firmware::Capabilities gpu = model::capabilities_of(config);
      data["peak_bandwidths"] = peak_bandwidths(config);
      for (Json& kernel : data["kernels"]) {
        kernel["occupancy_curves"] = occupancy_curves(kernel, gpu);
        if (kernel.contains("worst_conflict"))
          kernel["worst_conflict"]["phases"] = bank_phases(kernel["worst_conflict"], config);
      }
    } catch (const std::exception& error) {
      throw std::runtime_error(fmt::format("cannot report on {}: {}", name_, error.what()));
    }
    data["launches"] = launches_.size();
    data["cycles"] = std::accumulate(cycles_.begin(), cycles_.end(), 0.0);
    data["stand_ins"] = stand_ins_;
    data["untimed_part"] = untimed_part_of(run_);
    data["ranges"] = Json::array();
    for (const RangeTotal& range : (is_functional(run_) ? instructions_by_range_ : time_by_range_).in_order()) {
      if (data["ranges"].size() == kMostRangesShown) break;
      data["ranges"].push_back(
          {{"name", range.name}, {"depth", range.depth}, {"launches", range.launches}, {"cost", range.cost}});
    }
    data["problems"] = Json::array();
    for (const std::string& problem : {failure_of(run_, launches_.size()), refusals_of(run_)}) {
      if (!problem.empty()) data["problems"].push_back(problem);
    }
    return data;
  }

 private:
  std::string name_;
  std::filesystem::path path_;
  std::optional<program::TemporaryFolder> spool_;
  Json run_;
  std::vector<LaunchIdentity> launches_;
  std::vector<double> cycles_;
  std::vector<double> nanoseconds_;
  RangeTotals time_by_range_, instructions_by_range_;
  uint64_t stand_ins_ = 0;
};

/// The indices of the values, the largest's first.
std::vector<size_t> descending(const std::vector<double>& values) {
  std::vector<size_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t index) { return values[index]; });
  return order;
}

/// In this order, while there is room: the slowest launches, those whose time changed most, each kernel's slowest,
/// and each kernel's first. `changes` is empty without a baseline.
Indices launches_to_show(const Outline& run, const std::vector<double>& changes) {
  const std::vector<LaunchIdentity>& launches = run.launches();
  std::vector<double> times(launches.size());
  for (size_t i = 0; i < times.size(); ++i) times[i] = run.time(i);
  const std::vector<size_t> by_time = descending(times);
  const std::vector<size_t> by_change = descending(changes);

  Indices shown;
  for (const auto* order : {&by_time, &by_change}) {
    shown.insert(order->begin(), order->begin() + std::min<std::ptrdiff_t>(std::ssize(*order), kLaunchesOfEach));
  }
  std::set<std::string> named;
  for (const size_t launch : by_time) {
    if (named.insert(launches[launch].name).second && shown.size() < kMostLaunches) shown.insert(launch);
  }
  std::map<std::string, size_t> seen;
  for (size_t launch = 0; launch < launches.size() && shown.size() < kMostLaunches; ++launch) {
    if (++seen[launches[launch].name] <= kLaunchesOfEach) shown.insert(launch);
  }
  return shown;
}

Json comparison_data(const Outline& before, const Outline& after) {
  const Pairing pairing = pair_launches(before.launches(), after.launches());
  std::vector<double> changes;
  for (size_t launch = 0; launch < pairing.partners.size(); ++launch) {
    const std::optional<size_t> partner = pairing.partners[launch];
    changes.push_back(std::abs(after.time(launch) - (partner ? before.time(*partner) : 0)));
  }
  Json run = after.page_data(launches_to_show(after, changes));

  std::vector<size_t> lost = pairing.lost;
  std::ranges::stable_sort(lost, std::greater(), [&](size_t launch) { return before.time(launch); });
  lost.resize(std::min(lost.size(), kLaunchesOfEach));
  Indices needed(lost.begin(), lost.end());
  for (Json& kernel : run["kernels"]) {
    if (const std::optional<size_t> partner = pairing.partners[kernel["launch"]]) {
      kernel["partner"] = *partner;
      needed.insert(*partner);
    }
  }
  Json baseline = before.page_data(needed);
  for (const char* unused : {"launches", "copies", "texts"}) baseline["whole"].erase(unused);
  return {{"run", std::move(run)},
          {"baseline", std::move(baseline)},
          {"added", std::ranges::count_if(pairing.partners, [](const auto& partner) { return !partner; })},
          {"lost", pairing.lost.size()},
          {"notes", differences(before.run(), after.run())}};
}

/// `last` gets the report its data, and shows it.
void write_report_page(std::ostream& out, std::string_view last, Json data) {
  for (const StallSpec& stall : stall_specs()) data["stalls"][stall.name] = stall.meaning;
  for (const CounterSpec& counter : counter_specs()) {
    data["counters"][counter.name] = {{"meaning", counter.meaning}, {"better", better_way(counter.name)}};
  }
  write_page(out,
             {"report.js", "whole_run.js", "launch.js", "roofline.js", "occupancy.js", "over_time.js", "source.js",
              "banks.js", "comparison.js", last},
             dump(data));
}

}  // namespace

void write_report(std::ostream& out, const std::vector<std::string>& statistics_paths) {
  const Outline run(statistics_paths.back());
  Json data = statistics_paths.size() > 1 ? comparison_data(Outline(statistics_paths.front()), run)
                                          : Json{{"run", run.page_data(launches_to_show(run, {}))}};
  write_report_page(out, "open_run.js", std::move(data));
}

void write_point_page(std::ostream& out, const std::map<std::string, std::string>& titles) {
  write_report_page(out, "open_point.js", {{"titles", titles}});
}

void write_point_data(std::ostream& out, const std::string& statistics_path) {
  const Outline run(statistics_path);
  out << "document.currentScript.run = " << dump(run.page_data(launches_to_show(run, {}))) << ";\n";
}

void write_run_report(std::ostream& out, const RunRecord& run) {
  const program::TemporaryFolder folder;
  const std::string path = folder.path() / "statistics.json";
  program::write_file(path, [&](std::ostream& file) { write_statistics(file, run); });
  write_report(out, {path});
}

}  // namespace heddle::report
