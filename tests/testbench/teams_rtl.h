// What a hardware team might bring.
#pragma once

#include "tests/support/run_heddle.h"
#include "tests/support/scratch.h"

namespace heddle::test {

inline Outcome run_matmul(Words options) {
  options.insert(options.end(), {"--config", "g80"});
  return run_program(source_path("examples/matmul.cu"), options, {"16"});
}

/// A dispatcher that works only with a define, a header from a folder of its own, and a test input tied to 2.
inline std::string write_teams_dispatcher(Scratch& team) {
  std::string text = read_text(rtl_path("heddle_block_dispatcher.sv"));
  const auto change = [&](const std::string& from, const std::string& to) {
    text.replace(text.find(from), from.size(), to);
  };
  change("  input  logic                    rst_ni,", "  input logic rst_ni,\n  input logic [1:0] test_mode_i,");
  change("rst_ni && request_valid_i", "rst_ni && request_valid_i && test_mode_i == `MISSION_MODE");
  team.write("design/dispatch.sv", "`include \"modes.svh\"\n" + text);
  team.write("headers/modes.svh", "`ifdef SILICON\n`define MISSION_MODE 2'd2\n`endif\n");
  return team.write("team.f", "\xEF\xBB\xBF// The front end\r\n+incdir+headers\r\ndesign/dispatch.sv\r\n");
}

}  // namespace heddle::test
