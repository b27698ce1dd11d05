#include "testbench/flow/synthesis.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <boost/algorithm/string/replace.hpp>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <regex>
#include <stdexcept>
#include <thread>

#include "configs/text.h"
#include "testbench/flow/tool.h"
#include "testbench/flow/verilator.h"
#include "testbench/plan/embedded.h"
#include "tools/program/files.h"
#include "tools/program/process.h"

namespace heddle::rtl {
namespace {

/// By file name.
using Texts = std::map<std::string, std::string>;

/// The first group of the last line that matches.
std::string last_match(const std::string& text, const char* pattern) {
  const std::regex wanted(pattern);
  std::string found;
  for (const std::string& line : split(text, '\n')) {
    if (std::smatch match; std::regex_search(line, match, wanted)) found = match[1];
  }
  return found;
}

std::string read_library(const Technology& technology) {
  if (technology.liberty == Technology::kOpenLibrary && !std::filesystem::exists(technology.liberty)) {
    throw std::runtime_error("there is no cell library\nhelp: `apt install qflow-tech-osu018`, or pass --liberty");
  }
  return program::read_file(technology.liberty);
}

/// ABC builds no buffer trees on a register's output unless it is told what drives it.
std::string driving_buffer(const std::string& library, const std::string& path) {
  const std::regex buffer(R"(cell\s*\(\s*"?((\w*_)?buf\w*))", std::regex::icase);
  for (const std::string& line : split(library, '\n')) {
    if (std::smatch match; line.starts_with("cell") && std::regex_search(line, match, buffer)) return match[1];
  }
  throw std::runtime_error(fmt::format("--liberty: {} is not a Liberty file with a cell whose name has `buf`", path));
}

Texts inputs_of_tools(const testbench::Unit& unit, const testbench::Parameters& parameters,
                      const std::vector<SourceFile>& files, const Technology& technology) {
  Texts texts;
  for (const char* name : {"map.ys", "part_select.map", "ram.map", "macros.lib", "timing.tcl"})
    texts[name] = testbench::flow_file(name);
  texts["cells.lib"] = read_library(technology);
  texts["abc.constraints"] =
      fmt::format("set_driving_cell {}\nset_load 20\n", driving_buffer(texts["cells.lib"], technology.liberty));
  boost::replace_all(texts["macros.lib"], "@ACCESS@", fmt::format("{}", technology.ram_access_ns));
  boost::replace_all(texts["macros.lib"], "@SETUP@", fmt::format("{}", technology.ram_access_ns / 5));
  boost::replace_all(texts["map.ys"], "@OPTIMIZE@", technology.optimize ? "abc -fast\nopt_clean" : "");

  // Where Yosys misreads a name, it makes up a wire unless told not to.
  std::string reading = "read_verilog -sv -noautowire -defer -I rtl";
  for (const SourceFile& file : files) reading += file.is_header ? "" : " rtl/" + file.name;
  reading += "\nchparam";  // `hierarchy -chparam` crashes Yosys 0.23 on some designs.
  for (const auto& [name, value] : parameters) reading += fmt::format(" -set {} {}", name, value);
  texts["map.ys"].insert(0, reading + fmt::format(" heddle_{0}\nhierarchy -check -top heddle_{0}\n", unit.name));
  return texts;
}

/// `gen_lane[3].u_lane/sum_q[5]$_DFF_P_` is `gen_lane[3].u_lane.sum_q[5]`, and a pin of ram.map its array.
std::string plain_name(std::string name) {
  std::erase(name, '\\');
  std::ranges::replace(name, '/', '.');
  return std::regex_replace(name, std::regex(R"(\$_\w*$|\.(read|write)\[\d+\]\.\w+\[\d+\]\.pin$)"), "");
}

double last_area(const std::string& statistics) {
  return std::stod("0" + last_match(statistics, R"(Chip area for .*: ([\d.]+))"));
}

/// Of a module and those inside it. Yosys gives each module's own area, and the number of each kind of its cells.
double area_of(const std::string& module, const std::string& statistics) {
  const size_t start = statistics.find("=== " + module + " ===");
  if (start == std::string::npos) return 0;
  const std::string section = statistics.substr(start, statistics.find("\n===", start) - start);
  double area = last_area(section);
  const std::regex cells(R"((\S+) +(\d+))");
  for (const std::string& line : split(section, '\n')) {
    if (std::smatch match; std::regex_match(line, match, cells))
      area += std::stod(match[2]) * area_of(match[1], statistics);
  }
  return area;
}

std::map<std::string, Part> read_parts(const std::string& timing, const std::string& statistics) {
  std::map<std::string, Part> parts;
  const std::regex line(R"(Part: (\S+) (\S+))");
  for (std::sregex_iterator match(timing.begin(), timing.end(), line), end; match != end; ++match) {
    const std::string module = boost::replace_all_copy(match->str(1), "\\\\", "\\");
    const std::vector<std::string> names = split(module, '\\');  // One with parameters is `$paramod\NAME\...`.
    Part& part = parts[names[names.size() > 1 ? 1 : 0]];
    ++part.copies;
    part.area_um2 += area_of(module, statistics);
    part.critical_path_ns = std::max(part.critical_path_ns, std::stod(match->str(2)));
  }
  return parts;
}

Implementation read_results(const std::filesystem::path& folder) {
  const auto totals = [&](const char* name) {
    // Yosys 0.23 prints the deeper levels of a hierarchy in the middle of its JSON.
    std::string json;
    for (const std::string& line : split(program::read_file(folder / name), '\n'))
      json += line.find_first_of("{}\"") != std::string::npos ? line : "";
    return nlohmann::json::parse(json).at("design");
  };
  Implementation result;
  result.memory_bits = totals("arrays.json").at("num_memory_bits");
  const nlohmann::json by_type = totals("generic.json").at("num_cells_by_type");
  for (const auto& cell : by_type.items()) {
    const std::string& type = cell.key();
    if (!type.starts_with("$_")) continue;
    result.cells += cell.value().get<uint64_t>();
    if (type.find("FF") != std::string::npos || type.find("LATCH") != std::string::npos)
      result.flip_flops += cell.value().get<uint64_t>();
  }
  const std::string statistics = program::read_file(folder / "area.txt");
  const std::string timing = program::read_file(folder / "path.txt");
  result.area_um2 = last_area(statistics);
  result.parts = read_parts(timing, statistics);

  const std::string& report = result.path_report = timing.substr(0, timing.find("Part: "));
  result.critical_path_ns = std::stod("0" + last_match(report, R"(([\d.]+) +slack)"));
  result.path_start = plain_name(last_match(report, R"(^Startpoint: (\S+))"));
  result.path_end = plain_name(last_match(report, R"(^Endpoint: (\S+))"));
  const std::regex gate(R"([\^v] (\S+/)?_\d+_/\w+ \()");
  result.logic_depth = std::distance(std::sregex_iterator(report.begin(), report.end(), gate), std::sregex_iterator());
  return result;
}

}  // namespace

Implementation synthesize(const testbench::Unit& unit, const testbench::Parameters& parameters, const Sources& sources,
                          const Technology& technology) {
  const Tool yosys("HEDDLE_YOSYS", "yosys", "yosys");
  const Tool timer("HEDDLE_STA", "sta", "opensta");
  const std::vector<SourceFile> files = sources.of_unit(unit.name);
  const Texts texts = inputs_of_tools(unit, parameters, files, technology);
  std::string recipe = yosys.path.string() + timer.path.string();
  for (const auto& [name, text] : texts) recipe += program::digest(text);
  for (const SourceFile& file : files) recipe += fmt::format("{} {}\n{}", file.name, file.text.size(), file.text);

  const auto fill = [&](program::Build& build) {
    fmt::print(stderr, "heddle: synthesizing {} ({}); later runs reuse it\n", unit.name, to_text(parameters));
    const program::TemporaryFolder work;
    build.ignore(work.path());
    for (const char* name : {"/.yosys_history", "/.history_sta"}) {
      if (const char* home = std::getenv("HOME")) build.ignore(std::string(home) + name);
    }
    lay_out(files, work.path() / "rtl");
    for (const auto& [name, text] : texts) program::write_file(work.path() / name, text);

    const program::Build::Result mapping = yosys.run_in(work.path(), build, {"-q", "-s", "map.ys"});
    if (!mapping.succeeded) {
      throw std::runtime_error(fmt::format("Yosys cannot synthesize {}:\n{}", files.back().origin,
                                           with_origins(mapping.messages, files, "rtl")));
    }
    const std::string report =
        timer.run_in(work.path(), build, {"-no_splash", "-no_init", "-exit", "timing.tcl"}).messages;
    const size_t path = report.find("Startpoint:");
    if (path == std::string::npos)
      throw std::runtime_error(fmt::format("OpenSTA cannot time {}:\n{}", files.back().origin, report));
    program::write_file(build.folder() / "path.txt", report.substr(path));
    for (const char* name : {"arrays.json", "generic.json", "area.txt"})
      std::filesystem::copy(work.path() / name, build.folder());
  };
  return read_results(program::cached(fmt::format("rtl/{}_netlist", unit.name), recipe, fill).folder);
}

void synthesize_ahead(const std::set<Design>& designs, const Sources& sources, const Technology& technology,
                      size_t jobs) {
  const std::vector<Design> queue(designs.begin(), designs.end());
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    for (size_t index = next++; index < queue.size(); index = next++) {
      try {
        static_cast<void>(synthesize(*queue[index].first, queue[index].second, sources, technology));
      } catch (const std::runtime_error&) {
        continue;
      }
    }
  };
  std::vector<std::jthread> workers(std::min(queue.size(), jobs != 0 ? jobs : program::usable_cores()));
  if (workers.size() > 1) std::ranges::generate(workers, [&] { return std::jthread(work); });
}

}  // namespace heddle::rtl
