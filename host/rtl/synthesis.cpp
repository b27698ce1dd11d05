#include "host/rtl/synthesis.h"

#include <fmt/core.h>

#include <stdexcept>

#include "configs/text.h"
#include "host/program/files.h"
#include "host/rtl/build_cache.h"
#include "host/rtl/tool.h"
#include "host/rtl/verilator.h"

namespace heddle::rtl {
namespace {

/// Modules are mapped before they are flattened, so that 32 equal lanes cost the time of one.
std::string mapping_script(const testbench::Unit& unit, const testbench::Parameters& parameters, bool optimize) {
  std::string script = "chparam";  // `hierarchy -chparam` crashes Yosys 0.23 on some designs.
  for (const auto& [name, value] : parameters) script += fmt::format(" -set {} {}", name, value);
  script += fmt::format(" heddle_{0}\nhierarchy -check -top heddle_{0}", unit.name);
  script +=
      "\nproc\nopt_expr\nopt_clean\ncheck -assert\nopt -fast\nwreduce\npeepopt\nalumacc\nopt_clean\nmemory -nomap\n";
  script += "opt -fast -full\ntechmap\nopt -fast -purge\n";
  if (optimize) script += "abc -fast\nopt_clean -purge\n";
  return script + "flatten\nmemory_unpack\n";
}

Netlist read_report(const std::string& report) {
  Netlist netlist;
  for (const std::string& line : split(report, '\n')) {
    const auto last_number = [&] { return std::stoull(line.substr(line.rfind(' '))); };
    if (line.starts_with("Number of memory bits:")) netlist.memory_bits = last_number();
    if (line.starts_with("$_")) netlist.cells += last_number();
    if (line.starts_with("$_") && line.find("DFF") != std::string::npos) netlist.flip_flops += last_number();
    if (line.starts_with("Longest topological path"))
      netlist.logic_depth = std::stoull(line.substr(line.rfind('=') + 1));
  }
  if (netlist.cells == 0) throw std::runtime_error("cannot read this Yosys's report:\n" + report.substr(0, 2000));
  return netlist;
}

}  // namespace

Netlist synthesize(const testbench::Unit& unit, const testbench::Parameters& parameters, const Sources& sources,
                   bool optimize) {
  const Tool yosys("HEDDLE_YOSYS", "yosys", "yosys");
  const std::vector<SourceFile> files = sources.of_unit(unit.name);
  const std::string mapping = mapping_script(unit, parameters, optimize);
  std::string recipe = yosys.identity + mapping;
  for (const SourceFile& file : files) recipe += fmt::format("{} {}\n{}", file.name, file.text.size(), file.text);

  const std::filesystem::path entry = cached(fmt::format("{}_netlist", unit.name), recipe, [&](const auto& draft) {
    fmt::print(stderr, "heddle: synthesizing {} ({})\n", unit.name, to_text(parameters));
    // Not in the cache, whose path may have a space: some of Yosys's commands cannot take one.
    const program::TemporaryFolder work;
    const std::string report = work.path() / "report";
    // Where Yosys misreads a name, it makes up a wire unless told not to.
    std::string script = "read_verilog -sv -noautowire -defer";
    for (const std::string& path : lay_out(files, work.path())) script += " " + path;
    script += fmt::format("\n{}tee -q -o {} stat\ntee -q -a {} ltp -noff\n", mapping, report, report);
    program::write_file(work.path() / "script.ys", script);
    const Tool::Result result = yosys.run({"-q", "-s", work.path() / "script.ys"}, work.path());
    if (!result.succeeded) {
      throw std::runtime_error(fmt::format("Yosys cannot synthesize {}:\n{}", files.back().origin,
                                           with_origins(result.messages, files, work.path())));
    }
    program::write_file(draft / "report", program::read_file(report));
  });
  return read_report(program::read_file(entry / "report"));
}

}  // namespace heddle::rtl
