// Runs: values that must lie at fixed distances from each other, because they are words of one operand.
#pragma once

#include <vector>

#include "isa/lower/ir/ir.h"

namespace heddle::isa::ir {

struct Run {
  struct Member {
    ValueId value;
    int offset;
  };
  std::vector<Member> members;  ///< Several may have one offset, if they are never live together.
};

/// Puts every value in exactly one run, with offsets from 0 up. Where two operands want a value in different places,
/// one of them gets a copy.
[[nodiscard]] std::vector<Run> form_runs(Function& function);

}  // namespace heddle::isa::ir
