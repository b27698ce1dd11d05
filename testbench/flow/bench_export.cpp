#include "testbench/flow/bench_export.h"

#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>
#include <memory>

#include "testbench/core/twin_kind.h"
#include "testbench/core/unit.h"
#include "testbench/plan/embedded.h"

namespace heddle::rtl {
namespace {

std::string bench_text(std::string_view unit, const testbench::Parameters& parameters, testbench::abi::Model& model) {
  std::map<std::string, std::string> parts{{"@UNIT@", std::string(unit)}};
  std::string& overrides = parts["@PARAMETERS@"];
  for (const auto& [name, value] : parameters)
    overrides += fmt::format("{}.{}({})", overrides.empty() ? "" : ", ", name, value);

  unsigned number = 0;
  for (const testbench::abi::Port* port = model.ports(); port->name != nullptr; ++port, ++number) {
    if (std::string_view(port->name) == "clk_i") continue;
    const auto add = [&](const char* part, const char* format) {
      parts[part] += fmt::format(fmt::runtime(format), fmt::arg("name", port->name), fmt::arg("number", number),
                                 fmt::arg("top", port->bits - 1), fmt::arg("padded", (port->bits + 31) / 32 * 32));
    };
    add("@CONNECTIONS@", ",\n    .{name}({name})");
    if (port->is_output) {
      add("@SIGNALS@", "  logic [{top}:0] {name};\n  wire [{padded}-1:0] {name}_words = {padded}'({name});\n");
      add("@OUTPUTS@", "          {number}: begin name = \"{name}\"; seen = {name}_words[32*word+:32]; end\n");
    } else {
      add("@SIGNALS@", "  logic [{top}:0] {name};\n  logic [{padded}-1:0] {name}_words = '0;\n");
      add("@INPUTS@", "          {number}: {name}_words[32*word+:32] = value[31:0];\n");
      add("@DRIVES@", "        {name} = {name}_words[{top}:0];\n");
    }
  }
  std::string text(testbench::flow_file("bench.sv.in"));
  for (const auto& [mark, part] : parts) boost::replace_all(text, mark, part);
  return text;
}

}  // namespace

std::map<std::filesystem::path, std::string> plan_benches(testbench::Plan& plan, const Sources& sources,
                                                          const Config& config, const std::filesystem::path& folder) {
  std::map<std::filesystem::path, std::string> files;
  for (testbench::UnitPlan& chosen : plan.units) {
    if (chosen.mode != testbench::Mode::kLockstep) continue;
    const testbench::TwinKind kind(chosen);
    const std::vector<testbench::Parameters> variants = testbench::find_unit(chosen.unit).variants(config);
    for (size_t variant = 0; variant < variants.size(); ++variant) {
      const auto place = folder / (variants.size() == 1 ? chosen.unit : fmt::format("{}_{}", chosen.unit, variant));
      const std::unique_ptr<testbench::abi::Model> model(kind.variants[variant]());
      files[place / "bench.sv"] = bench_text(chosen.unit, variants[variant], *model);
      std::string list = "+incdir+rtl\n";
      for (const SourceFile& file : sources.of_unit(chosen.unit)) {
        files[place / "rtl" / file.name] = file.text;
        if (!file.is_header) list += fmt::format("rtl/{}\n", file.name);
      }
      files[place / "files.f"] = list + "bench.sv\n";
      chosen.recordings.push_back(std::filesystem::absolute(place / "traffic.txt"));
    }
  }
  return files;
}

}  // namespace heddle::rtl
