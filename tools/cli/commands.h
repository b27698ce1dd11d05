// The subcommands. A new one is a file in this folder, a line here and a row in main.cpp.
#pragma once

#include "tools/cli/command_line.h"

namespace heddle::cli {

// Each takes the words after its name and returns the exit status. For bad input it throws std::runtime_error.
int run_command(const Words& words);
int occupancy_command(const Words& words);
int disassemble_command(const Words& words);
int config_command(const Words& words);
int sweep_command(const Words& words);
int compare_command(const Words& words);
int report_command(const Words& words);
int verify_command(const Words& words);
int synth_command(const Words& words);

}  // namespace heddle::cli
