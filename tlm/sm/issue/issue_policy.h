// Which of a scheduler's eligible warps issues.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "configs/config.h"
#include "tlm/core/bits.h"
#include "tlm/core/branchless.h"
#include "tlm/core/part.h"
#include "tlm/sm/kernel_timing.h"
#include "tlm/sm/l1_event.h"

namespace heddle::model {

/// A set of one scheduler's warps. Warp slot w of an SM with n schedulers is bit w / n of scheduler w % n.
using WarpMask = uint64_t;

struct IssueHistory {
  unsigned last = 0;                 ///< The warp that issued last; at first, the highest.
  std::array<WarpMask, 64> older{};  ///< For each warp, those that were admitted before it.
  std::array<WarpMask, 64> block{};  ///< For each warp, those that were admitted in the same cycle, and itself.

  /// Of one or more candidates, the one that was admitted first.
  [[nodiscard]] unsigned oldest_of(WarpMask candidates) const {
    // Two steps are mostly enough, so the first is taken without asking whether it is needed.
    const WarpMask before_first = candidates & older[lowest(candidates)];
    candidates = either(before_first != 0, before_first, candidates);
    while (true) {
      const unsigned warp = lowest(candidates);
      candidates &= older[warp];
      if (candidates == 0) return warp;
    }
  }
};

/// All that a scheduler knows of its warps.
struct IssueState : IssueHistory {
  Cycle now = 0;
  /// The warps that have an instruction on offer, ready or not: not those at a barrier or a fence, or that have exited.
  /// A barrier's warps may be back in the cycle in which another scheduler issues its last arrival.
  WarpMask running = 0;
  std::array<const InstructionTiming*, 64> next{};  ///< Of each of those: its `pc`, `instruction` and `resource`.
  std::array<Cycle, 64> arrived_at{};
};

/// Each scheduler has an instance of its own. As they stand, the hooks are the policy `greedy_then_oldest`.
class IssuePolicy : public Part {
 public:
  static constexpr std::string_view kName = "scheduler policy";
  static constexpr std::array<std::string_view, 1> kKeys{"sm.scheduler_policy"};
  static constexpr unsigned kNoWarp = ~0U;

  /// Of one or more warps whose operands are ready, the one that issues. If its pipe is busy, the scheduler asks again
  /// without it. With kNoWarp, the scheduler issues nothing, and asks again in the next cycle.
  [[nodiscard]] virtual unsigned choose(WarpMask candidates, const IssueState& state) {
    return (candidates & (candidates - 1)) == 0 ? lowest(candidates) : pick(candidates, state);
  }
  /// All that a policy needs if it only ranks: the first of two or more candidates.
  [[nodiscard]] virtual unsigned pick(WarpMask candidates, const IssueHistory& history) const {
    return (candidates & bit(history.last)) != 0 ? history.last : history.oldest_of(candidates);
  }

  virtual void issued(unsigned /*warp*/) {}
  virtual void arrived(unsigned /*warp*/) {}
  virtual void left(unsigned /*warp*/) {}

 private:
  friend class WarpScheduler;

  /// For the loads of all the SM's warps. `own` is the warp's number here, if it is one of this scheduler's. Only a
  /// policy that overrides it hears of more than one.
  virtual void loaded(const L1Event& /*event*/, std::optional<unsigned> /*own*/) { hears_loads_ = false; }

  bool hears_loads_ = true;
};

using IssuePolicyMaker = std::function<std::unique_ptr<IssuePolicy>(const Config&)>;

/// Makes `name` a value of sm.scheduler_policy.
void register_issue_policy(const std::string& name, IssuePolicyMaker maker);

}  // namespace heddle::model
