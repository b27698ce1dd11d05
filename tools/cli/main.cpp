#include <fmt/core.h>
#include <sysexits.h>

#include <array>
#include <stdexcept>

#include "configs/text.h"
#include "tools/cli/commands.h"
#include "tools/session/messages.h"

namespace heddle::cli {
namespace {

struct Subcommand {
  std::string_view name;
  int (*function)(const Words& words);
  std::string_view purpose;
};

constexpr std::array kSubcommands = {
    Subcommand{"run", run_command, "Run a CUDA program on a simulated GPU"},
    Subcommand{"sweep", sweep_command, "Run a program on every combination of some parameters"},
    Subcommand{"report", report_command, "Turn a statistics file into a page"},
    Subcommand{"compare", compare_command, "Fail if time or counters moved between two statistics files"},
    Subcommand{"occupancy", occupancy_command, "Say how many blocks fit on an SM, and what limits them"},
    Subcommand{"disassemble", disassemble_command, "Print the instruction words of a program's kernels"},
    Subcommand{"config", config_command, "List the presets, show a configuration, or list the keys"},
    Subcommand{"verify", verify_command, "Test the RTL twins against their models"},
    Subcommand{"synth", synth_command, "Report the size of the RTL twins after synthesis"},
};

void print_usage(std::FILE* out) {
  fmt::print(out, "Usage: heddle COMMAND [OPTIONS]\n\nA cycle-level model of a GPU that runs CUDA programs.\n\n");
  for (const Subcommand& command : kSubcommands) fmt::print(out, "  {:13}{}\n", command.name, command.purpose);
  fmt::print(out, "\n`heddle COMMAND --help` describes a command, and `heddle --version` prints the version.\n");
}

int dispatch(const Words& words) {
  if (words.empty()) {
    print_usage(stderr);
    return static_cast<int>(session::Verdict::kBadInput);
  }
  const std::string& name = words[0];
  if (name == "help" && words.size() > 1) return dispatch({words[1], "--help"});
  if (name == "--help" || name == "-h" || name == "help") {
    print_usage(stdout);
    return 0;
  }
  if (name == "--version") {
    fmt::print("heddle {}\n", HEDDLE_VERSION);
    return 0;
  }
  Words names;
  for (const Subcommand& command : kSubcommands) {
    if (command.name == name) return command.function({words.begin() + 1, words.end()});
    names.emplace_back(command.name);
  }
  throw std::runtime_error(fmt::format("unknown command '{}'; did you mean '{}'?", name, nearest_name(name, names)));
}

}  // namespace
}  // namespace heddle::cli

int main(int argc, char** argv) try {
  return heddle::cli::dispatch({argv + 1, argv + argc});
} catch (const heddle::cli::HelpShown&) {
  return 0;
} catch (const std::runtime_error& error) {
  std::fprintf(stderr, "heddle: error: %s\n", error.what());
  return static_cast<int>(heddle::session::Verdict::kBadInput);
} catch (const std::exception& error) {
  std::fprintf(stderr, "heddle: internal error: %s\n", error.what());
  return EX_SOFTWARE;
}
