// Holds L1's latest stores for a moment, so that those to one line leave as one packet.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "configs/config.h"
#include "tlm/interconnect/packet.h"

namespace heddle::model {

/// Timing contract. Lines leave in the order in which they came: when a new line needs the place, or after
/// sm.l1.write_buffer_cycles. One that a store has joined in that time goes to the back instead, and waits again.
class WriteBuffer {
 public:
  struct Entry {
    Packet* packet = nullptr;
    Cycle due = 0;
    uint32_t bytes = 0;  ///< Of all its stores.
    bool joined = false;
  };

  explicit WriteBuffer(const Config& config)
      : capacity_(config.write_buffer_lines), hold_(config.write_buffer_cycles) {}

  [[nodiscard]] bool exists() const { return capacity_ != 0; }
  [[nodiscard]] bool empty() const { return head_ == tail_; }
  [[nodiscard]] bool full() const { return tail_ - head_ == capacity_; }
  [[nodiscard]] Cycle next_due() const { return empty() ? kNever : entries_[head_ % kMostLines].due; }

  /// The entry that a store to this line joins, or null.
  [[nodiscard]] Entry* join(uint64_t line) {
    for (unsigned at = head_; at != tail_; ++at) {
      if (lines_[at % kMostLines] != line) continue;
      entries_[at % kMostLines].joined = true;
      return &entries_[at % kMostLines];
    }
    return nullptr;
  }
  void push(Packet& packet, uint32_t bytes, Cycle now) {
    lines_[tail_ % kMostLines] = packet.line;
    entries_[tail_++ % kMostLines] = {&packet, now + hold_, bytes};
  }
  Entry pop() { return entries_[head_++ % kMostLines]; }
  void clear() { head_ = tail_; }

 private:
  static constexpr unsigned kMostLines = 32;

  unsigned head_ = 0;
  unsigned tail_ = 0;
  unsigned capacity_;
  unsigned hold_;
  std::array<uint64_t, kMostLines> lines_{};
  std::array<Entry, kMostLines> entries_{};
};

}  // namespace heddle::model
