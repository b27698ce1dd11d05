// The way out of L1's data banks, which loads that hit share with those whose fill has come.
#pragma once

#include <algorithm>
#include <vector>

#include "configs/config.h"
#include "tlm/core/pacer.h"
#include "tlm/core/packet.h"
#include "tlm/core/ring.h"
#include "tlm/sm/lsu/memory_op.h"

namespace heddle::model {

/// Timing contract. It makes passes over the banks at sm.l1.read_rate. Missed loads go in the order of their fills,
/// except that warps take turns with those that conflict. A hit waits only for the one under way. The time that it
/// takes delays the missed loads whose fills come after it.
class L1ReadPort {
 public:
  explicit L1ReadPort(const Config& config) : pacer_(kLineBytes / config.l1_read_rate) {}

  // Both return when the passes end.
  Cycle read_missed(Cycle now, unsigned passes) {
    forget_ended(now);
    pacer_.occupy(now, passes);
    missed_ends_.push(pacer_.free_at() - overtaken_);
    return pacer_.free_at();
  }
  Cycle read_hit(Cycle now, unsigned passes) {
    forget_ended(now);
    const Cycle before = pacer_.free_at();
    pacer_.occupy(now, passes);
    if (missed_ends_.empty()) return pacer_.free_at();
    overtaken_ += pacer_.free_at() - before;
    return missed_ends_.pop() + overtaken_;
  }
  [[nodiscard]] Cycle free_at() const { return pacer_.free_at(); }

  void wait_for_turn(MemoryOp& op) { waiting_.push_back(&op); }
  [[nodiscard]] bool has_waiting() const { return !waiting_.empty(); }
  [[nodiscard]] MemoryOp& take_turn() {
    const auto next = std::ranges::min_element(
        waiting_, {}, [&](const MemoryOp* op) { return static_cast<uint8_t>(op->warp - last_warp_ - 1); });
    MemoryOp& op = **next;
    waiting_.erase(next);
    last_warp_ = op.warp;
    return op;
  }
  void drop_waiting() { waiting_.clear(); }

 private:
  void forget_ended(Cycle now) {
    while (!missed_ends_.empty() && missed_ends_.front() + overtaken_ <= now) missed_ends_.pop();
  }

  Pacer pacer_;
  Cycle overtaken_ = 0;      ///< All the time that hits have taken before waiting loads.
  Ring<Cycle> missed_ends_;  ///< Less `overtaken_` as it was then.
  std::vector<MemoryOp*> waiting_;
  uint8_t last_warp_ = 0;
};

}  // namespace heddle::model
