#include "host/cli/shared_options.h"

#include <fmt/core.h>

#include "configs/resolved.h"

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

void declare(CommandLine& line, session::RunOptions& options) {
  line.flag("functional", options.functional, "Compute the results only, with no timing.");
  line.flag("cold-caches", options.cold_caches, "Run launches one at a time, and flush the caches before each.");
  line.option("max-cycles", "N", options.max_cycles, "Stop at this cycle, and list what each warp is doing.");
}

}  // namespace heddle::cli
