// Prints a file that is generated from declarations. Usage: heddle_reference PATH, such as docs/keys.md
#include <fmt/core.h>

#include <map>

#include "configs/schema.h"
#include "tools/reference/pages.h"
#include "tools/report/metrics.h"

namespace heddle::reference {

void print_title(std::string_view title, std::string_view sources) {
  fmt::print("# {}\n\nGenerated from {} by `scripts/build update_docs`.\n", title, sources);
}

namespace {

void print_keys() {
  print_title("Configuration keys", "each unit's `keys.def` and `energy.def`");
  fmt::print(
      "Cycles are the shader clock's, and L2 cycles those of `l2.clock_mhz`.\nA latency runs from an instruction's "
      "issue "
      "to the issue of one that uses its result.\n`heddle config show PRESET` prints a preset's values.\n");
  std::string_view section;
  for (const ParameterSpec& parameter : parameter_specs()) {
    const std::string_view key = parameter.key;
    if (const std::string_view own = key.starts_with("energy.") ? "energy" : key.substr(0, key.rfind('.'));
        own != section) {
      section = own;
      fmt::print("\n## {}\n\n| Key | Values | Meaning |\n|---|---|---|\n", section);
    }
    fmt::print("| `{}` | {} | {} |\n", parameter.key, describe_values(parameter), parameter.meaning);
  }
}

void print_section(std::string_view heading, std::string_view lead, std::string_view prefix, const auto& specs) {
  fmt::print("\n## {}\n\n{}\n\n| Key | Meaning |\n|---|---|\n", heading, lead);
  for (const auto& spec : specs) fmt::print("| `{}{}` | {} |\n", prefix, spec.name, spec.meaning);
}

void print_counters() {
  print_title("Counters", "each unit's `counters.def`, `tlm/core/stalls.def` and `tools/report/metrics.cpp`");
  fmt::print("Each is a key of every launch in the [statistics file](statistics.md).\n");
  print_section("Counts",
                "A *request* is one warp instruction, a *wavefront* one pass over the shared-memory banks, and a "
                "*sector* 32 bytes.",
                "", report::counter_specs());
  print_section("Derived figures", "These follow from the counts and the configuration.", "", report::metric_specs());
  print_section("Stalls", "Each is stalled warp-cycles per issuing cycle, named as in Nsight Compute.", "stall_",
                report::stall_specs());
}

}  // namespace
}  // namespace heddle::reference

// The report links a unit of the model, and so SystemC, which wants this.
extern "C" __attribute__((visibility("default"))) int sc_main(int /*argc*/, char** /*argv*/) { return 1; }

int main(int argc, char** argv) {
  namespace reference = heddle::reference;
  const std::map<std::string_view, void (*)()> files{
      {"docs/keys.md", reference::print_keys},
      {"docs/counters.md", reference::print_counters},
      {"docs/isa.md", reference::print_isa_page},
      {"rtl/decoder/heddle_decoder_pkg.sv", reference::print_decoder_package},
      {"rtl/decoder/heddle_decoder.sv", reference::print_decoder}};
  const auto file = files.find(argc == 2 ? argv[1] : "");
  if (file == files.end()) return 1;
  file->second();
}
