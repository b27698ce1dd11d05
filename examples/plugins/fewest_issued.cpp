// A scheduler policy from outside the tree: of the eligible warps, take the one that has issued least.
//   heddle run --plugin fewest_issued.cpp --set sm.scheduler_policy=fewest_issued PROGRAM
#include <array>
#include <bit>

#include "host/plugin/plugin.h"

using heddle::model::IssueHistory;
using heddle::model::WarpMask;

class FewestIssued : public heddle::model::IssuePolicy {
 public:
  unsigned pick(WarpMask candidates, const IssueHistory& /*history*/) const override {
    unsigned best = std::countr_zero(candidates);
    for (; candidates != 0; candidates &= candidates - 1) {
      const unsigned warp = std::countr_zero(candidates);
      if (issued_[warp] < issued_[best]) best = warp;
    }
    return best;
  }

  void issued(unsigned warp) override { ++issued_[warp]; }

 private:
  std::array<uint64_t, 64> issued_{};
};

void heddle_register(const heddle::plugin::Registry& registry) {
  registry.add_issue_policy("fewest_issued", [](const heddle::Config&) { return std::make_unique<FewestIssued>(); });
}
