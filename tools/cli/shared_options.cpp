#include "tools/cli/shared_options.h"

#include <fmt/core.h>

#include <charconv>
#include <cstdlib>

#include "configs/resolved.h"
#include "host/plugin/load.h"
#include "tools/program/firmware_image.h"
#include "tools/program/installation.h"

namespace heddle::cli {

void ConfigOptions::declare(CommandLine& line) {
  line.option("config", "NAME|FILE.toml", source, "The GPU: a preset or a file. The default is h100.");
  line.option("set", "KEY=VALUE", overrides, "Change one parameter. May be repeated.");
}

Config ConfigOptions::load() const {
  ResolvedConfig resolved = resolve_config(source, overrides);
  for (const std::string& adjustment : resolved.adjustments) fmt::print(stderr, "heddle: note: {}\n", adjustment);
  return std::move(resolved.config);
}

void declare(CommandLine& line, program::CompileOptions& options) {
  line.option("compiler", "nvcc|clang", options.compiler, "For a .cu file. The default is nvcc if it is installed.");
  line.option("compiler-flag", "FLAG", options.flags, "Passed on, as in --compiler-flag=-DTILE=8. May be repeated.");
}

void declare(CommandLine& line, rtl::UserRtl& options) {
  line.option("rtl-dir", "DIR", options.folder, "Files here replace Heddle's RTL files of the same name.");
  line.option("rtl-files,f", "LIST.f", options.file_lists,
              "A simulator's file list, whose modules replace Heddle's of the same name. May be repeated, like the "
              "next three.");
  line.option("rtl-include", "DIR", options.include_folders, "Where `include looks too.");
  line.option("rtl-define", "NAME[=TEXT]", options.defines, "Define a macro for the RTL.");
  line.option("rtl-tie", "INPUT=NUMBER", options.ties,
              "Tie off an input that the unit's contract does not have, such as a scan enable.");
}

void declare(CommandLine& line, rtl::Technology& options) {
  line.option("liberty", "FILE.lib", options.liberty,
              "The cell library. The default is the open 180 nm one of Oklahoma State University.");
  line.option("ram-access", "NS", options.ram_access_ns,
              "From a RAM macro's clock to its data. The default, 1.5, goes with the default library.");
}

void declare(CommandLine& line, rtl::TwinOptions& options) {
  line.option("cosim", "UNITS", options.lockstep,
              "Check these units against their RTL twins on every cycle: `all`, or a list such as "
              "warp_scheduler,shared_memory@0.");
  line.option("rtl", "UNITS", options.alone, "Run these units as RTL alone.");
  declare(line, options.user);
  line.option("waves", "FILE.fst", options.waves, "Write the twins' waves.");
  line.option("waves-window", "FIRST:LAST", options.window, "Only for these cycles.");
}

void declare(CommandLine& line, session::LaunchChoice& choice) {
  line.option("kernel-name,k", "REGEX", choice.kernel_name,
              "Time or compare only the launches in whose kernel's name this is found.");
  line.option("nvtx-include", "RANGE", choice.nvtx_include,
              "Only those within an NVTX range, such as step/forward/. May be repeated, like the next.");
  line.option("nvtx-exclude", "RANGE", choice.nvtx_exclude, "None of those within this one.");
  const auto from_start = [&](const std::string& answer) {
    if (answer != "on" && answer != "off" && answer != "yes" && answer != "no")
      line.reject(fmt::format("--profile-from-start must be on or off, not '{}'", answer));
    choice.profile_from_start = answer == "on" || answer == "yes";
  };
  line.option("profile-from-start", "on|off", from_start,
              "With off, only those between cudaProfilerStart and cudaProfilerStop.");
  line.option("launch-skip", "N", choice.skip, "Of the launches that are left, not the first N.");
  line.option("launch-count", "N", choice.count, "And then only N.");
}

void check(const CommandLine& line, const session::LaunchChoice& choice) {
  if (choice.count == 0) line.reject("--launch-count must be 1 or more");
  choice.check();
}

void check(const CommandLine& line, const session::RunOptions& options) {
  check(line, options.timed);
  if (options.functional && (options.sample || !options.timed.takes_all()))
    line.reject(fmt::format("{} is about timing, which --functional leaves out",
                            options.sample ? "--sample" : options.timed.words().front()));
}

void declare(CommandLine& line, session::RunOptions& options) {
  line.flag("functional", options.functional, "Compute the results only, with no timing.");
  line.flag("cold-caches", options.cold_caches, "Run launches one at a time, and flush the caches before each.");
  line.flag("sample", options.sample, "Time launches that repeat only until they settle, and estimate the rest.");
  declare(line, options.timed);
  const auto choose_threads = [&](const std::string& text) {
    constexpr unsigned kMost = 1024;
    unsigned count = 0;
    const char* const end = text.data() + text.size();
    if (std::from_chars(text.data(), end, count).ptr != end || count == 0 || count > kMost)
      line.reject(fmt::format("--threads must be a number from 1 to {}, not '{}'", kMost, text));
    setenv("HEDDLE_THREADS", text.c_str(), 1);
  };
  line.option(
      "threads", "N", choose_threads,
      "Use up to N of the host's threads, which changes no result. The default is all cores, and 1 in a sweep.");
  line.option("max-cycles", "N", options.max_cycles, "Stop at this cycle, and list what each warp is doing.");
  const auto choose_code = [&](const std::string& code) {
    if (code != "sass" && code != "ptx") line.reject(fmt::format("--code must be sass or ptx, not '{}'", code));
    options.code = code == "sass" ? session::Code::kSass : session::Code::kPtx;
  };
  line.option("code", "sass|ptx", choose_code,
              "Insist on NVIDIA's machine code, or on lowered PTX. The default takes the first where it can.");
  const auto choose_firmware = [&](const std::string& choice) {
    if (choice == "host") return;
    options.firmware =
        choice == "rv32" ? program::data_folder() / "loader-rv32im.elf" : std::filesystem::absolute(choice);
    if (!std::filesystem::exists(options.firmware))
      line.reject(fmt::format("--firmware must be host, rv32 or a file; there is no {}", options.firmware));
    static_cast<void>(program::FirmwareImage(options.firmware));
  };
  line.option(
      "firmware", "host|rv32|FILE.elf", choose_firmware,
      "Run the kernel loader on the host, which is the default, or on the GPU's RV32IM core: Heddle's build or yours.");
}

void PluginOptions::declare(CommandLine& line) {
  line.option("plugin", "FILE.cpp|FILE.so", names,
              "Add the policies, units, keys and counters that it registers. May be repeated.");
}

std::vector<session::Plugin> PluginOptions::load(FileRoles& files) const {
  std::vector<session::Plugin> plugins;
  for (const std::string& name : names) {
    files.reads("a plugin", name);
    std::filesystem::path library = name;
    if (name.ends_with(".cpp")) {
      const program::Compiled compiled = program::compile(name, {});
      files.reads("read in compiling a plugin", compiled.inputs);
      library = compiled.path;
    }
    plugins.push_back({name, std::filesystem::absolute(library)});
    plugin::load(plugins.back().library, name);
  }
  return plugins;
}

}  // namespace heddle::cli
