// A small hash table keyed by cache line.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "tlm/core/prefetch.h"

namespace heddle::model {

/// Open addressing: std::unordered_map would allocate on every miss of the simulated cache.
template <class Value>
class LineMap {
 public:
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] uint32_t size() const { return size_; }

  /// The pointer holds until the next insertion or erasure.
  [[nodiscard]] Value* find(uint64_t line) {
    const size_t at = probe(line);
    return marks_[at] != kVacant ? &slots_[at].value : nullptr;
  }

  void prefetch_place(uint64_t line) const {
    prefetch(&marks_[home(line)]);
    prefetch(&slots_[home(line)]);
  }

  /// Inserts Value{} if the line is absent.
  Value& operator[](uint64_t line) {
    if (size_t{2} * size_ > mask_) [[unlikely]] {
      grow();
    }
    const size_t at = probe(line);
    if (marks_[at] == kVacant) {
      put(at, {line, Value{}});
      ++size_;
    }
    return slots_[at].value;
  }

  /// The line must be present.
  void erase(uint64_t line) {
    size_t hole = probe(line);
    // Later entries of the same run move up, so that no search stops short of them.
    for (size_t at = (hole + 1) & mask_; marks_[at] != kVacant; at = (at + 1) & mask_) {
      if (((at - home(slots_[at].line)) & mask_) < ((at - hole) & mask_)) continue;
      put(hole, slots_[at]);
      hole = at;
    }
    marks_[hole] = kVacant;
    --size_;
  }

 private:
  static constexpr uint8_t kVacant = 0;
  struct Slot {
    uint64_t line = 0;
    Value value{};
  };

  [[nodiscard]] static uint64_t hash(uint64_t line) { return line * 0x9e3779b97f4a7c15; }
  [[nodiscard]] static uint8_t mark(uint64_t line) { return static_cast<uint8_t>(hash(line) >> 32 | 1); }
  [[nodiscard]] size_t home(uint64_t line) const { return hash(line) >> 40 & mask_; }
  [[nodiscard]] size_t probe(uint64_t line) const {
    size_t at = home(line);
    while (marks_[at] != kVacant && (marks_[at] != mark(line) || slots_[at].line != line)) at = (at + 1) & mask_;
    return at;
  }
  void put(size_t at, const Slot& slot) {
    marks_[at] = mark(slot.line);
    slots_[at] = slot;
  }
  [[gnu::noinline]] void grow() {
    const std::vector<uint8_t> marks = std::exchange(marks_, std::vector<uint8_t>(2 * marks_.size()));
    const std::vector<Slot> slots = std::exchange(slots_, std::vector<Slot>(marks_.size()));
    mask_ = slots_.size() - 1;
    for (size_t at = 0; at < slots.size(); ++at) {
      if (marks[at] != kVacant) put(probe(slots[at].line), slots[at]);
    }
  }

  std::vector<uint8_t> marks_ = std::vector<uint8_t>(8);  ///< Of the slots: a search for an absent line reads no more.
  std::vector<Slot> slots_ = std::vector<Slot>(8);
  size_t mask_ = 7;
  uint32_t size_ = 0;
};

}  // namespace heddle::model
