#include "host/rtl/tool.h"

#include <fmt/core.h>

#include <cstdlib>
#include <stdexcept>

#include "configs/text.h"
#include "host/program/files.h"
#include "host/program/process.h"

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
  identity = fmt::format("{} {} {}", std::filesystem::canonical(path).string(), std::filesystem::file_size(path),
                         std::filesystem::last_write_time(path).time_since_epoch().count());
}

Tool::Result Tool::run(std::vector<std::string> arguments, const std::filesystem::path& work) const {
  arguments.insert(arguments.begin(), path);
  const std::filesystem::path log = work / "log";
  const program::Exit exit =
      program::Process({.words = arguments, .input = "/dev/null", .output = log, .errors = log}).wait();
  std::string messages(trimmed(program::read_file(log)));
  if (exit.signal != 0) messages += fmt::format("\n{} was ended by signal {}", path.string(), exit.signal);
  return {exit.status == 0, messages};
}

}  // namespace heddle::rtl
