// A small hash table keyed by cache line.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "tlm/core/host_cache.h"

namespace heddle::model {

/// Open addressing: std::unordered_map would allocate on every miss of the simulated cache.
template <class Value>
class LineMap {
 public:
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] uint32_t size() const { return size_; }

  /// The pointer holds until the next insertion or erasure.
  [[nodiscard]] Value* find(uint64_t line) {
    Slot& slot = slots_[probe(line)];
    return slot.line == line ? &slot.value : nullptr;
  }

  void expect_find(uint64_t line) const { expect_use(&slots_[home(line)]); }

  /// Inserts Value{} if the line is absent.
  Value& operator[](uint64_t line) {
    if (size_t{2} * size_ > mask_) [[unlikely]] {
      grow();
    }
    Slot& slot = slots_[probe(line)];
    if (slot.line != line) {
      slot = {line, Value{}};
      ++size_;
    }
    return slot.value;
  }

  /// The line must be present.
  void erase(uint64_t line) {
    size_t hole = probe(line);
    // Later entries of the same run move up, so that no search stops short of them.
    for (size_t at = (hole + 1) & mask_; slots_[at].line != kVacant; at = (at + 1) & mask_) {
      if (((at - home(slots_[at].line)) & mask_) < ((at - hole) & mask_)) continue;
      slots_[hole] = slots_[at];
      hole = at;
    }
    slots_[hole].line = kVacant;
    --size_;
  }

 private:
  static constexpr uint64_t kVacant = ~uint64_t{0};
  struct Slot {
    uint64_t line = kVacant;
    Value value{};
  };

  [[nodiscard]] size_t home(uint64_t line) const { return ((line * 0x9e3779b97f4a7c15) >> 40) & mask_; }
  [[nodiscard]] size_t probe(uint64_t line) const {
    size_t at = home(line);
    while (slots_[at].line != line && slots_[at].line != kVacant) at = (at + 1) & mask_;
    return at;
  }
  [[gnu::noinline]] void grow() {
    const HotVector<Slot> old = std::exchange(slots_, HotVector<Slot>(2 * slots_.size(), slots_.get_allocator()));
    mask_ = slots_.size() - 1;
    for (const Slot& slot : old) {
      if (slot.line != kVacant) slots_[probe(slot.line)] = slot;
    }
  }

  HotVector<Slot> slots_ = HotVector<Slot>(8);
  size_t mask_ = 7;
  uint32_t size_ = 0;
};

}  // namespace heddle::model
