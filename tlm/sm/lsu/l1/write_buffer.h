// Holds L1's latest stores for a moment, so that those to one line leave as one packet.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

#include "configs/config.h"
#include "tlm/core/packet.h"

namespace heddle::model {

/// Timing contract. Lines leave in the order of their latest stores: when a new line needs the place, or from
/// sm.l1.write_buffer_cycles after the data of that store's instruction is in L1. The data follows the last look-up, a
/// line a cycle. While the link is busy a line stays a little longer.
class WriteBuffer {
 public:
  struct Entry {
    Packet packet{};
    uint32_t bytes = 0;        ///< Of all its stores.
    bool one_address = false;  ///< Of the latest.
  };

  explicit WriteBuffer(const Config& config)
      : capacity_(config.write_buffer_lines), linger_cycles_(config.write_buffer_cycles) {}

  [[nodiscard]] bool exists() const { return capacity_ != 0; }
  [[nodiscard]] bool empty() const { return head_ == tail_; }
  [[nodiscard]] bool full() const { return tail_ - head_ == capacity_; }
  [[nodiscard]] Cycle next_due(Cycle link_free_at) const {
    if (empty()) return kNever;
    const Cycle due = places_[head_ % kMostLines].due;
    return due == kNever ? kNever : std::clamp(link_free_at, due, due + kLongestWaitForLink);
  }

  /// Takes out the earlier stores to a line, for a new one to join.
  [[nodiscard]] std::optional<Entry> take(uint64_t line) {
    if (held_[bucket_of(line)] == 0) return std::nullopt;
    for (unsigned at = head_; at != tail_; ++at) {
      if (places_[at % kMostLines].entry.packet.line != line) continue;
      Entry found = std::move(places_[at % kMostLines].entry);
      for (; at != head_; --at) places_[at % kMostLines] = std::move(places_[(at - 1) % kMostLines]);
      ++head_;
      --held_[bucket_of(line)];
      return found;
    }
    return std::nullopt;
  }
  void push(Entry entry) {
    ++held_[bucket_of(entry.packet.line)];
    places_[tail_++ % kMostLines] = {kNever, std::move(entry)};
  }
  /// The present instruction has no more lines.
  void start_waiting(Cycle now) {
    unsigned first = tail_;
    while (first != head_ && places_[(first - 1) % kMostLines].due == kNever) --first;
    for (unsigned at = first; at != tail_; ++at)
      places_[at % kMostLines].due = now + (tail_ - first - 1) + linger_cycles_;
  }
  Entry pop() {
    Entry& oldest = places_[head_++ % kMostLines].entry;
    --held_[bucket_of(oldest.packet.line)];
    return std::move(oldest);
  }
  void clear() {
    head_ = tail_;
    held_ = {};
  }

 private:
  static constexpr unsigned kMostLines = 32;
  static constexpr unsigned kLongestWaitForLink = 16;  // Fitted to micro_contention.

  struct Place {
    Cycle due = 0;
    Entry entry;
  };

  static uint8_t bucket_of(uint64_t line) { return static_cast<uint8_t>(line * 0x9e3779b97f4a7c15 >> 56); }

  unsigned head_ = 0;
  unsigned tail_ = 0;
  unsigned capacity_;
  unsigned linger_cycles_;
  std::array<uint8_t, 256> held_{};  ///< Lines by bucket, so that most stores need no search.
  std::array<Place, kMostLines> places_{};
};

}  // namespace heddle::model
