#include "testbench/flow/tool.h"

#include <fmt/core.h>

#include <cstdlib>
#include <stdexcept>

#include "configs/text.h"
#include "tools/program/process.h"

namespace heddle::rtl {

Tool::Tool(const char* variable, const std::string& name, const char* package) {
  const char* chosen = std::getenv(variable);
  const bool overridden = chosen != nullptr && *chosen != '\0';
  const std::string wanted = overridden ? chosen : name;
  path = wanted.find('/') != std::string::npos ? std::filesystem::path(wanted)
                                               : program::find_on_path(wanted).value_or("");
  if (!std::filesystem::is_regular_file(path)) {
    throw std::runtime_error(overridden ? fmt::format("cannot find {}, which {} names", wanted, variable)
                                        : fmt::format("cannot find {}\nhelp: install it (`apt install {}`), or set {}",
                                                      wanted, package, variable));
  }
}

program::Build::Result Tool::run(program::Build& build, std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), path);
  const program::Build::Result result = build.run(arguments);
  return {result.succeeded, std::string(trimmed(result.messages))};
}

program::Build::Result Tool::run_in(const std::filesystem::path& folder, program::Build& build,
                                    std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), {"env", "--chdir", folder, std::filesystem::absolute(path)});
  const program::Build::Result result = build.run(arguments);
  return {result.succeeded, std::string(trimmed(result.messages))};
}

}  // namespace heddle::rtl
