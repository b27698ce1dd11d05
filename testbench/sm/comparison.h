// Compares values that belong to one instruction of one warp, so that a mismatch names it and its CUDA line.
#pragma once

#include <fmt/core.h>

#include <optional>
#include <string>
#include <string_view>

#include "testbench/sm/residents.h"

namespace heddle::testbench::sm {

struct Comparison {
  void operator()(std::string_view what, uint64_t model, uint64_t rtl, std::optional<unsigned> lane = {}) const {
    if (model == rtl) return;
    sm.twin.mismatch(sm.now, lane ? fmt::format("{} of lane {}", what, *lane) : std::string(what), model, rtl,
                     describe(sm.warp(warp), sm.instruction(pc).pc));
  }

  Residents& sm;
  unsigned warp;
  uint32_t pc;
};

}  // namespace heddle::testbench::sm
