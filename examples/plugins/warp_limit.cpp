// Static warp limiting: only a scheduler's few oldest warps may issue, so that fewer of them compete for L1.
// See docs/extending.md.
#include "host/plugin/plugin.h"

namespace {

using namespace heddle::model;
using heddle::plugin::Counter;
using heddle::plugin::Key;

class WarpLimit : public IssuePolicy {
 public:
  WarpLimit(const Site& site, const Key<uint32_t>& warps, const Counter& refusals)
      : limit_(warps.in(site.config)), refusals_(site.count(refusals)) {}

  unsigned choose(WarpMask candidates, const IssueState& state) override {
    // A warp at a barrier is not running, and so leaves its place to those that it waits for.
    WarpMask allowed = 0;
    for (const unsigned warp : Members(candidates)) {
      if (count_bits(state.older[warp] & state.running) < limit_) allowed |= bit(warp);
    }
    if (allowed != 0) return IssuePolicy::choose(allowed, state);  // Greedy, then oldest.
    ++refusals_;
    return kNoWarp;
  }

 private:
  unsigned limit_;
  uint64_t& refusals_;
};

}  // namespace

void heddle_register(const heddle::plugin::Registry& registry) {
  registry.add_policy<WarpLimit>(
      "warp_limit",
      registry.add_key<uint32_t>({.name = "warp_limit.warps",
                                  .usual = "2",
                                  .meaning = "That each scheduler lets issue.",
                                  .least = 1,
                                  .most = 64}),
      registry.add_counter("warp_limit.refusals", "Cycles in which the limit left a scheduler idle."));
}
