// The sectors that a cache is fetching, and who waits for them.
#pragma once

#include <bit>

#include "tlm/core/line_map.h"
#include "tlm/core/packet.h"
#include "tlm/core/pool.h"
#include "tlm/core/ring.h"

namespace heddle::model {

/// A Waiter has `sectors`, the ones it wants.
template <class Waiter>
class MissTable {
 public:
  [[nodiscard]] unsigned lines() const { return misses_.size(); }
  [[nodiscard]] SectorMask in_flight(uint64_t line) {
    const Miss* miss = misses_.empty() ? nullptr : misses_.find(line);
    return miss != nullptr ? miss->in_flight : 0;
  }

  void prefetch_place(uint64_t line) const { misses_.prefetch_place(line); }
  /// Some time after prefetch_place().
  void prefetch_waiter(uint64_t line) {
    if (const Miss* const miss = misses_.find(line)) miss->waiters.prefetch_front();
  }

  /// The waiter wants a sector that is in flight already or among those `fetched` from now on.
  void add(uint64_t line, SectorMask fetched, Waiter&& waiter) {
    Node& node = nodes_.take();
    refill(node.waiter, std::move(waiter));
    Miss& miss = misses_[line];
    miss.in_flight |= fetched;
    miss.waiters.push(node);
  }

  /// For a cache that keeps the waiter itself.
  void add(uint64_t line, SectorMask fetched) { misses_[line].in_flight |= fetched; }

  template <class Test>
  [[nodiscard]] bool any_waiter(uint64_t line, Test test) {
    const Miss* miss = misses_.empty() ? nullptr : misses_.find(line);
    if (miss == nullptr || miss->waiters.empty()) return false;
    const Node* node = &miss->waiters.front();
    while (node != nullptr && !test(node->waiter)) node = node->next;
    return node != nullptr;
  }

  /// Calls `serve` for each waiter that now has all it wants, oldest first. It must not use this table.
  template <class Serve>
  void fill(uint64_t line, SectorMask sectors, Serve serve) {
    Miss* const found = misses_.empty() ? nullptr : misses_.find(line);
    if (found == nullptr) return;
    Miss& miss = *found;
    miss.in_flight &= ~sectors;
    for (Chain<Node> waiters = std::exchange(miss.waiters, {}); !waiters.empty();) {
      Node& node = waiters.pop();
      if ((node.waiter.sectors & miss.in_flight) != 0) {
        miss.waiters.push(node);
      } else {
        serve(node.waiter);
        nodes_.give_back(node);
      }
    }
    if (miss.in_flight == 0) misses_.erase(line);
  }

 private:
  struct alignas(std::bit_ceil(sizeof(Waiter) + sizeof(void*))) Node {
    Node* next = nullptr;
    Waiter waiter;
  };
  struct Miss {
    Chain<Node> waiters;
    SectorMask in_flight = 0;
  };
  LineMap<Miss> misses_;
  Pool<Node> nodes_;
};

}  // namespace heddle::model
