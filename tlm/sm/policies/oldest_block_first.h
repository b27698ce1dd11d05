#pragma once

#include "tlm/core/bits.h"
#include "tlm/sm/issue_policy.h"

namespace heddle::model {

/// Stays with a warp while it is eligible. Then the warps of the block that has been resident longest take turns.
class OldestBlockFirst final : public IssuePolicy {
 public:
  [[nodiscard]] unsigned pick(WarpMask candidates, const IssueHistory& history) const override {
    if ((candidates & bit(history.last)) != 0) return history.last;
    return next_in_turn(candidates & history.block[history.oldest_of(candidates)], history.last);
  }
};

}  // namespace heddle::model
