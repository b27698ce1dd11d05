#include "testbench/flow/verilator.h"

#include <fmt/format.h>

#include <cstdio>
#include <cstdlib>
#include <stdexcept>

#include "configs/text.h"
#include "isa/exec/grid.h"
#include "testbench/flow/tool.h"
#include "testbench/plan/embedded.h"
#include "tools/program/compiler.h"
#include "tools/program/files.h"

namespace heddle::rtl {
namespace {

namespace fs = std::filesystem;
using program::Build;
using program::cached;
using Words = std::vector<std::string>;

constexpr std::string_view kPrintf = "int heddle_printf(const char* format, ...);\n";

/// The same for every object, so that all can share one precompiled header. AVX2 makes a whole SM 7% faster.
std::string compiler_flags() {
  return fmt::format(
      "-std=gnu++17 -O1 -march={} -ffp-contract=off -fPIC -pthread -fno-plt -fvisibility=hidden -w -DVL_USER_STOP "
      "-DVL_USER_FINISH -DVL_USER_FATAL -DVL_PRINTF=heddle_printf -DVL_TIME_CONTEXT",
      isa::best_host_code() == isa::HostCode::kAvx2 ? "x86-64-v3" : "x86-64");
}

Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

/// The words that one of Verilator's makefiles gives a variable, as in `NAME += \` and then a word on each line.
Words make_variable(const std::string& makefile, const std::string& name) {
  Words values;
  bool continued = false;
  for (std::string line : split(makefile, '\n')) {
    const bool starts = line.starts_with(name + " ");
    if (!starts && !continued) continue;
    continued = line.ends_with('\\');
    if (continued) line.pop_back();
    const std::string_view value = trimmed(starts ? std::string_view(line).substr(line.find('=') + 1) : line);
    if (!value.empty()) values.emplace_back(value);
  }
  return values;
}

/// Verilator declares each port as in `VL_OUT8(&valid_o,2,0);`, with its highest and lowest bit.
std::string port_table(const std::string& header) {
  std::string table;
  for (const std::string& line : split(header, '\n')) {
    const size_t name = line.find("(&");
    if ((!line.starts_with("VL_IN") && !line.starts_with("VL_OUT")) || name == std::string::npos) continue;
    const Words fields = split(line.substr(name + 2), ',');
    if (fields.size() < 3 || line.starts_with("VL_INOUT")) continue;
    table += fmt::format(" HEDDLE_PORT({}, {}, {})", fields[0],
                         std::abs(std::stoi(fields[1]) - std::stoi(fields[2])) + 1, line.starts_with("VL_OUT"));
  }
  return table;
}

/// Compiles against one installation of Verilator, whose run-time library is built once and shared by all twins.
class Compiler {
 public:
  Compiler(const Tool& compiler, const fs::path& root)
      : tool_(compiler),
        include_(root / "include"),
        flags_(split(compiler_flags(), ' ') + Words{"-I", include_, "-I", include_ / "vltstd"}) {
    const std::string recipe = fmt::format("{}\n{}\n{}", tool_.path.string(), fmt::join(flags_, "\n"), kPrintf);
    const program::CacheEntry header = cached("rtl/verilated_header", recipe, [&](Build& build) {
      program::write_file(build.folder() / "prelude.h", "#include \"verilated.h\"\n");
      program::write_file(build.folder() / "printf.h", kPrintf);
      // Not from prelude.h, which moves with this folder: clang looks for a precompiled header's source again.
      run(build, {"-x", "c++-header", include_ / "verilated.h", "-o", build.folder() / "prelude.h.gch"});
    });
    flags_ = flags_ + Words{"-include", header.folder / "prelude.h", "-include", header.folder / "printf.h"};
  }

  [[nodiscard]] std::string runtime_object(const std::string& name) const {
    const auto fill = [&](Build& build) {
      run(build, {"-c", include_ / (name + ".cpp"), "-o", build.folder() / "runtime.o"});
    };
    return cached("rtl/" + name, fmt::format("{}", fmt::join(flags_, "\n")), fill).folder / "runtime.o";
  }

  void run(Build& build, const Words& arguments) const {
    const Build::Result result = tool_.run(build, flags_ + arguments);
    if (!result.succeeded) {
      throw std::runtime_error(fmt::format("{} could not compile Verilator's output:\n{}", tool_.path.string(),
                                           result.messages.substr(0, 4000)));
    }
  }

 private:
  const Tool& tool_;
  fs::path include_;
  Words flags_;
};

Words verilator_options(const testbench::Unit& unit, const testbench::Parameters& parameters,
                        const Features& features) {
  // With its pass `reloop`, Verilator 5.006 can write code that does not compile.
  Words options =
      split("--cc --assert --no-timing -O3 -fno-reloop --x-assign 0 --x-initial 0 -Wno-fatal --prefix Vtwin", ' ') +
      Words{"--top-module", fmt::format("heddle_{}", unit.name)} + unit.verilator_options;
  for (const auto& [name, value] : parameters) options.push_back(fmt::format("-G{}={}", name, value));
  if (features.waves) options = options + Words{"--trace", "--trace-max-width", "65536", "--trace-max-array", "256"};
  if (features.coverage) options.emplace_back("--coverage-line");
  if (features.lint) options.emplace_back("-Wall");
  return options;
}

/// Verilator merges the code of instances only if each reads its own copy of its inputs. The patterns leave out clk_i.
std::string configuration_for(const testbench::Unit& unit) {
  std::string text = "`verilator_config\n";
  for (const std::string_view module : unit.repeated_modules) {
    text += fmt::format("no_inline -module \"heddle_{}\"\n", module);
    for (const char* inputs : {"?_i", "??_i", "????*_i", "rst_ni"})
      text += fmt::format("public_flat_rd -module \"heddle_{}\" -var \"{}\"\n", module, inputs);
  }
  return text;
}

/// Makes one translation unit of all that Verilator wrote, and links it.
void compile_twin(Build& build, const Tool& tool, const fs::path& generated, const Features& features,
                  const char* optimisation) {
  const std::string classes = program::read_file(generated / "Vtwin_classes.mk");
  const Words root = make_variable(program::read_file(generated / "Vtwin.mk"), "VERILATOR_ROOT");
  if (root.empty()) throw std::runtime_error("this Verilator's makefiles do not say where it is installed");
  const Compiler compiler(tool, root[0]);

  for (const testbench::EmbeddedFile& file : testbench::shim_files())
    program::write_file(generated / file.name, file.text);
  std::string code = "#define HEDDLE_PORTS" + port_table(program::read_file(generated / "Vtwin.h")) + "\n";
  if (features.waves) code += "#define HEDDLE_WAVES\n";
  if (features.coverage) code += "#define HEDDLE_COVERAGE\n";
  code += "#include \"shim.cpp.in\"\n";
  const auto include = [&](const std::string& speed) {
    for (const std::string& name :
         make_variable(classes, "VM_CLASSES_" + speed) + make_variable(classes, "VM_SUPPORT_" + speed))
      code += fmt::format("#include \"{}.cpp\"\n", name);
  };
  // Half of the code runs only once.
  code += "#pragma clang optimize off\n#pragma GCC push_options\n#pragma GCC optimize(\"O0\")\n";
  include("SLOW");
  code += "#pragma GCC pop_options\n#pragma clang optimize on\n#include \"wide_ops.h.in\"\n";
  include("FAST");
  program::write_file(generated / "twin.cpp", code);

  Words arguments = {generated / "twin.cpp",    optimisation, "-shared", "-Wl,-z,defs", "-s", "-o",
                     build.folder() / "twin.so"};
  for (const std::string& name : make_variable(classes, "VM_GLOBAL_FAST") + make_variable(classes, "VM_GLOBAL_SLOW")) {
    arguments.push_back(compiler.runtime_object(name));
  }
  compiler.run(build, arguments + Words{"-latomic"});
}

}  // namespace

TwinLibrary verilate(const testbench::Unit& unit, const testbench::Parameters& parameters, const Sources& sources,
                     const Features& features) {
  const Tool verilator("HEDDLE_VERILATOR", "verilator", "verilator");
  // A whole SM runs a fifth faster than with g++.
  const Tool compiler("HEDDLE_CXX", program::find_clang().value_or("clang++"), "clang");
  const Words options = verilator_options(unit, parameters, features);
  const std::vector<SourceFile> files = sources.of_unit(unit.name);

  std::string recipe =
      fmt::format("{}\n{}\n{}\n{}\n", verilator.path.string(), compiler.path.string(), compiler_flags(), kPrintf);
  const char* const optimisation = unit.runs_long && !features.coverage ? "-O2" : "-O1";
  recipe += configuration_for(unit) + optimisation;
  for (const std::string& option : options) recipe += option + '\n';
  for (const SourceFile& file : files) recipe += fmt::format("{} {}\n{}", file.name, file.text.size(), file.text);
  for (const testbench::EmbeddedFile& file : testbench::shim_files()) recipe += file.text;

  const program::CacheEntry entry = cached(fmt::format("rtl/{}", unit.name), recipe, [&](Build& build) {
    fmt::print(stderr, "heddle: verilating {} ({}); later runs reuse it\n", unit.name, to_text(parameters));
    const program::TemporaryFolder work;  // Not in the cache, whose path may have a space that Verilator cannot take.
    build.ignore(work.path());
    const fs::path copies = work.path() / "rtl";
    const fs::path generated = work.path() / "generated";
    const fs::path configuration = work.path() / "twin.vlt";
    program::write_file(configuration, configuration_for(unit));
    const Build::Result result = verilator.run(
        build, options + Words{"--Mdir", generated, "-I" + copies.string(), configuration} + lay_out(files, copies));
    const std::string messages = with_origins(result.messages, files, copies);
    if (!result.succeeded) {
      throw std::runtime_error(fmt::format("Verilator cannot build {}:\n{}", files.back().origin, messages));
    }
    // Newer versions print a report even when all is well.
    program::write_file(build.folder() / "warnings", messages.find("%Warning") != std::string::npos ? messages : "");
    compile_twin(build, compiler, generated, features, optimisation);
  });
  return {entry.folder / "twin.so", program::read_file(entry.folder / "warnings")};
}

std::string to_text(const testbench::Parameters& parameters) {
  std::string text;
  for (const auto& [name, value] : parameters) text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, value);
  return text;
}

}  // namespace heddle::rtl
