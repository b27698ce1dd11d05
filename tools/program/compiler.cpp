#include "tools/program/compiler.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "configs/text.h"
#include "tools/program/build_cache.h"
#include "tools/program/files.h"
#include "tools/program/installation.h"
#include "tools/program/process.h"

namespace heddle::program {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

Words operator+(Words left, const Words& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

/// On the PATH, or where NVIDIA's installer puts it.
std::optional<fs::path> find_nvcc() {
  if (auto found = find_on_path("nvcc")) return found;
  const fs::path usual = "/usr/local/cuda/bin/nvcc";
  return access(usual.c_str(), X_OK) == 0 ? std::optional(usual) : std::nullopt;
}

/// A program gets those of Heddle's libraries that it calls, with no flag of its own.
constexpr const char* kOptionalLibraries = "--push-state,--as-needed,-lcuda,-lcublas,-lcublasLt,--pop-state";

// A recipe's commands leave `program` in `work`.

std::vector<Words> nvcc_recipe(const std::string& nvcc, const std::string& source, const CompileOptions& options,
                               const fs::path& work) {
  // Machine code is of use only for its register counts, and so only for the very GPU that is simulated.
  std::string architecture = "compute_75";
  for (const unsigned known : {75, 80, 86, 89, 90}) {
    if (known < options.compute_capability) architecture = fmt::format("compute_{}", known);
    if (known == options.compute_capability) architecture = fmt::format("sm_{}", known);
  }
  Words command = {nvcc, "-O2", "-lineinfo", "-cudart", "shared"};
  const auto sets_architecture = [](const std::string& flag) {
    return flag.starts_with("-arch") || flag.starts_with("-gencode") || flag.starts_with("--gpu-architecture");
  };
  if (std::ranges::none_of(options.flags, sets_architecture)) command.push_back("-arch=" + architecture);
  return {command + Words{source, "-o", work / "program"} + options.flags +
          Words{"-L", library_folder(), "-Xlinker", kOptionalLibraries}};
}

/// Two passes, since one would call NVIDIA's assembler. The host pass embeds the PTX as plain text.
std::vector<Words> clang_recipe(const std::string& clang, const std::string& source, const CompileOptions& options,
                                const fs::path& work) {
  const Words both = Words{clang,
                           "-std=gnu++17",
                           "-O2",
                           "-nocudainc",
                           "-nocudalib",
                           "--cuda-path=/nonexistent",
                           options.compute_capability >= 80 ? "--cuda-gpu-arch=sm_80" : "--cuda-gpu-arch=sm_70",
                           "-Qunused-arguments",
                           "-isystem",
                           data_folder() / "include",
                           "-isystem",
                           data_folder() / "blas",
                           "-include",
                           "cuda_runtime.h",
                           "-Xclang",
                           "-target-sdk-version=11.5"} +
                     options.flags + Words{"-x", "cuda", source};
  const std::string ptx = work / "device.ptx";
  const std::string object = work / "host.o";
  return {both + Words{"--cuda-device-only", "-Xclang", "-target-feature", "-Xclang", "+ptx70",
                       "-gline-directives-only", "-S", "-o", ptx},
          both + Words{"--cuda-host-only", "-Xclang", "-fcuda-include-gpubinary", "-Xclang", ptx, "-c", "-o", object},
          Words{clang, "-Qunused-arguments", object, library_folder() / "libcudart.so.13", "-pthread", "-o",
                work / "program"} +
              options.flags + Words{"-L", library_folder(), std::string("-Wl,") + kOptionalLibraries}};
}

/// Such as `nvcc 13.0.88`, or only the name of a compiler that does not tell its version.
std::string identify(Build& build, const std::string& name, const std::string& compiler) {
  const std::string text = build.run({compiler, "--version"}).messages;
  for (const std::string_view lead : {", V", "release ", "version ", ") "}) {
    const size_t at = text.find(lead);
    if (at == std::string::npos) continue;
    const std::string after_lead = text.substr(at + lead.size());
    const std::string version = after_lead.substr(0, after_lead.find_first_not_of("0123456789."));
    if (!version.empty()) return name + " " + version;
  }
  return name;
}

Build::Result run_recipe(Build& build, const std::vector<Words>& commands) {
  Build::Result all{.succeeded = true, .messages = ""};
  for (const Words& command : commands) {
    const Build::Result result = build.run(command);
    // Both of clang's passes find the same things to warn of.
    if (result.messages.substr(0, 200) != all.messages.substr(0, 200)) all.messages += result.messages;
    all.succeeded = result.succeeded;
    if (!all.succeeded) break;
  }
  return all;
}

/// Shows the compiler's messages, and keeps its identity with the program.
void conclude(Build& build, const Build::Result& result, const std::string& identity, const fs::path& source,
              const std::string& note = "") {
  fmt::print(stderr, "{}", result.messages);
  if (!result.succeeded)
    throw std::runtime_error(fmt::format("{} could not compile {}{}", identity, source.string(), note));
  fs::create_directory(build.folder() / "bin");
  fs::rename(build.folder() / "program", build.folder() / "bin" / source.stem());
  write_file(build.folder() / "compiler", identity);
}

/// Compiles, or returns why this nvcc can make no program that Heddle runs.
std::optional<std::string> try_nvcc(Build& build, const fs::path& nvcc, const fs::path& source,
                                    const CompileOptions& options) {
  const std::string identity = identify(build, "nvcc", nvcc);
  if (identity != "nvcc" && !identity.starts_with("nvcc 12.") && !identity.starts_with("nvcc 13.")) {
    return fmt::format("{} is {}, and Heddle has runtimes only for CUDA 12 and 13", nvcc.string(), identity);
  }
  const Build::Result result = run_recipe(build, nvcc_recipe(nvcc, source, options, build.folder()));
  if (!result.succeeded) {
    // Is the fault the user's, or the installation's? A flag such as -ccbin may be what makes nvcc work.
    const fs::path empty = build.folder() / "empty.cu";
    write_file(empty, "__global__ void kernel() {}\nint main() {}\n");
    const auto attempt = [&](const Words& flags) {
      return run_recipe(build, nvcc_recipe(nvcc, empty, {"nvcc", flags, options.compute_capability}, build.folder()));
    };
    const Build::Result plain = attempt({});
    if (!plain.succeeded && (options.flags.empty() || !attempt(options.flags).succeeded)) {
      return fmt::format("{} cannot compile even an empty kernel:\n{}", nvcc.string(), trimmed(plain.messages));
    }
  }
  conclude(build, result, identity, source);
  return std::nullopt;
}

void build_program(Build& build, const fs::path& source, const CompileOptions& options) {
  std::string note;
  if (options.compiler != "clang") {
    const std::optional<fs::path> nvcc = find_nvcc();
    const std::optional<std::string> objection = nvcc ? try_nvcc(build, *nvcc, source, options) : "it is not installed";
    if (!objection) return;
    if (options.compiler == "nvcc") {
      throw std::runtime_error(fmt::format("cannot use nvcc: {}\nhelp: use --compiler clang", *objection));
    }
    if (nvcc) note = "\nnote: nvcc was passed over, since " + *objection;
  }
  const std::optional<fs::path> clang = find_clang();
  if (!clang) {
    throw std::runtime_error("clang++ is not on the PATH" + note +
                             "\nhelp: install it with `sudo apt-get install clang`");
  }
  const std::string identity = identify(build, "clang", *clang);
  conclude(build, run_recipe(build, clang_recipe(*clang, source, options, build.folder())), identity, source, note);
  for (const char* intermediate : {"device.ptx", "host.o"}) fs::remove(build.folder() / intermediate);
}

Compiled compile_cached(const fs::path& source, const Words& recipe, const std::function<void(Build&)>& fill) {
  CacheEntry entry =
      cached("programs/build", fmt::format("{}", fmt::join(recipe, std::string(1, '\0'))), [&](Build& build) {
        build.expect_read(source);
        // They are loaded when the program starts, so a newer Heddle needs no new executable.
        for (const fs::directory_entry& file : fs::directory_iterator(library_folder())) {
          if (file.path().filename().string().starts_with("libcu")) build.ignore(file);
        }
        fill(build);
      });
  if (std::ranges::count(entry.inputs, source) == 0) entry.inputs.push_back(source);
  return {entry.folder / "bin" / source.stem(), read_file(entry.folder / "compiler"), std::move(entry.inputs)};
}

Compiled compile_library(const fs::path& source) {
  const std::optional<fs::path> system = find_on_path("c++");
  const std::optional<fs::path> compiler = system ? system : find_clang();
  if (!compiler) throw std::runtime_error("there is no C++ compiler on the PATH to compile " + source.string());
  const Words command = {*compiler, "-std=c++20", "-O2", "-shared", "-fPIC", "-DSC_CPLUSPLUS=201703L",
                         "-DSC_INCLUDE_DYNAMIC_PROCESSES", "-I", header_folder(), source,
                         // A unit that runs instructions calls the executor, which has no state of its own.
                         library_folder() / "static/libheddle_exec.a", library_folder() / "static/libheddle_machine.a",
                         "-Wl,--as-needed", "-lfmt", "-lsystemc"};
  return compile_cached(source, command, [&](Build& build) {
    const std::string identity = identify(build, compiler->filename(), *compiler);
    conclude(build, build.run(command + Words{"-o", build.folder() / "program"}), identity, source);
  });
}

}  // namespace

std::optional<fs::path> find_clang() {
  for (const char* name : {"clang++", "clang++-19", "clang++-16", "clang++-15", "clang++-14"}) {
    if (auto found = find_on_path(name)) return found;
  }
  return std::nullopt;
}

Compiled compile(const fs::path& source, const CompileOptions& options) {
  const fs::path file = fs::absolute(source).lexically_normal();
  if (file.extension() == ".cpp") return compile_library(file);
  if (!options.compiler.empty() && options.compiler != "nvcc" && options.compiler != "clang") {
    throw std::runtime_error(fmt::format("--compiler must be nvcc or clang, not '{}'", options.compiler));
  }
  // Whether nvcc will do is found out only by running it, so both compilers' commands name the entry.
  Words recipe = {options.compiler};
  if (options.compiler != "clang") recipe = recipe + nvcc_recipe(find_nvcc().value_or(""), file, options, "")[0];
  for (const Words& command : clang_recipe(find_clang().value_or(""), file, options, "")) recipe = recipe + command;
  if (!options.flags.empty()) recipe.push_back(fs::current_path());  // Line tables hold it, for relative paths.
  return compile_cached(file, recipe, [&](Build& build) { build_program(build, file, options); });
}

}  // namespace heddle::program
