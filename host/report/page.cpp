#include "host/report/page.h"

#include <fmt/core.h>

#include <map>
#include <ostream>

#include "configs/schema.h"
#include "host/program/files.h"
#include "host/program/installation.h"
#include "host/report/metrics.h"
#include "host/report/statistics.h"
#include "host/report/statistics_reader.h"
#include "tlm/frontend/capabilities.h"

namespace heddle::report {
namespace {

constexpr uint64_t kMostLaunches = 200;
constexpr uint64_t kLaunchesOfEach = 8;

std::string page_part(std::string_view name) { return program::read_file(program::data_folder() / "page" / name); }

std::string chart_library() {
  const std::optional<std::string> text = program::try_read_file(HEDDLE_CHART_LIBRARY);
  if (!text) {
    throw std::runtime_error("cannot read " HEDDLE_CHART_LIBRARY
                             "\nhelp: install it with `sudo apt-get install libjs-chart.js`");
  }
  return *text;
}

/// Occupancy as each of a block's three demands varies and the other two stay.
Json occupancy_curves(const Json& kernel, const firmware::Capabilities& gpu) {
  const std::array<uint32_t, 3> shape = kernel.at("block");
  const firmware::BlockDemand actual{.threads = shape[0] * shape[1] * shape[2],
                                     .registers_per_thread = kernel.at("registers_per_thread"),
                                     .shared_bytes = kernel.at("static_shared_bytes").get<uint32_t>() +
                                                     kernel.at("dynamic_shared_bytes").get<uint32_t>()};
  const auto curve = [&](uint32_t firmware::BlockDemand::*varied, uint32_t first, uint32_t last, uint32_t step) {
    Json points = Json::array();
    for (firmware::BlockDemand demand = actual; first <= last; first += step) {
      demand.*varied = first;
      const firmware::Occupancy result = firmware::occupancy(gpu, demand);
      points.push_back({first, percent(result.blocks_per_sm * result.warps_per_block, gpu.warps_per_sm)});
    }
    return Json{{"actual", actual.*varied}, {"points", points}};
  };
  return {{"threads", curve(&firmware::BlockDemand::threads, 32, gpu.max_threads_per_block, 32)},
          {"registers", curve(&firmware::BlockDemand::registers_per_thread, 1, gpu.max_registers_per_thread, 1)},
          {"shared", curve(&firmware::BlockDemand::shared_bytes, 0, gpu.max_shared_opt_in,
                           std::max(gpu.max_shared_opt_in / 256, 1U))}};
}

/// Through the schema, so that a file edited by hand cannot bring a value out of range.
Config config_of(const Json& values) {
  Config config;
  for (const ParameterSpec& parameter : parameter_specs()) {
    const auto value = values.find(parameter.key);
    if (value != values.end() && parameter.key != "sm.scheduler_policy") {  // That one may have come from a plugin.
      assign(config, parameter, value->is_string() ? value->get<std::string>() : dump(*value));
    }
  }
  if (std::min({config.max_threads, config.register_unit, config.warp_granularity, config.shared_unit}) == 0) {
    throw std::runtime_error("its configuration is incomplete");
  }
  return config;
}

/// Keeps the first few launches of each kernel.
Json page_data(const std::string& path) {
  Json shown = Json::array();
  std::map<std::string, uint64_t> seen;
  uint64_t launches = 0;
  double cycles = 0;
  Json run = read_statistics(path, [&](Json& kernel) {
    kernel["launch"] = launches++;
    cycles += kernel["cycles"].get<double>();
    if (++seen[kernel["name"]] <= kLaunchesOfEach && shown.size() < kMostLaunches) shown.push_back(std::move(kernel));
  });
  try {
    const firmware::Capabilities gpu = model::capabilities_of(config_of(run["config"]));
    for (Json& kernel : shown) kernel["occupancy_curves"] = occupancy_curves(kernel, gpu);
  } catch (const std::exception& error) {
    throw std::runtime_error(fmt::format("cannot report on {}: {}", path, error.what()));
  }
  run["kernels"] = std::move(shown);
  run["launches"] = launches;
  run["cycles"] = cycles;
  return run;
}

}  // namespace

void check_page_parts() {
  (void)chart_library();
  (void)page_part("common.js");
}

void write_page(std::ostream& out, std::string_view script, std::string_view json) {
  out << "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
      << "<meta name=\"viewport\" content=\"width=device-width\">\n<title>Heddle</title>\n<style>\n"
      << page_part("style.css") << "</style>\n<body>\n<script type=\"application/json\" id=\"data\">";
  // No name or source line can close the element.
  for (const char letter : json) letter == '<' ? out << "\\u003c" : out << letter;
  out << "</script>\n<script>\n"
      << chart_library() << "\n</script>\n<script>\n"
      << page_part("common.js") << page_part(script) << "</script>\n</body>\n</html>\n";
}

void write_report(std::ostream& out, const std::vector<std::string>& statistics_paths) {
  Json data = {{"run", page_data(statistics_paths.back())}};
  if (statistics_paths.size() > 1) data["baseline"] = page_data(statistics_paths.front());
  for (const StallSpec& stall : stall_specs()) data["stalls"][stall.name] = stall.meaning;
  for (const CounterSpec& counter : counter_specs()) data["counters"][counter.name] = counter.meaning;
  write_page(out, "report.js", dump(data));
}

void write_run_report(std::ostream& out, const RunRecord& run) {
  const program::TemporaryFolder folder;
  const std::string path = folder.path() / "statistics.json";
  program::write_file(path, [&](std::ostream& file) { write_statistics(file, run); });
  write_report(out, {path});
}

}  // namespace heddle::report
