// An access that takes effect in L2, a line at a time.
#pragma once

#include "isa/exec/memory_access.h"

namespace heddle::model {

struct StrongAccess : isa::Transfer {
  isa::LaneMask unapplied = 0;

  /// No lane takes effect twice.
  void apply(isa::LaneMask lanes) {
    if ((lanes & unapplied) != 0) isa::apply_global(*this, lanes & unapplied);
    unapplied &= ~lanes;
  }
};

}  // namespace heddle::model
