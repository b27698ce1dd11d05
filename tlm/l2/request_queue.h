// The requests that wait for an L2 slice, from one side.
#pragma once

#include "tlm/core/packet.h"
#include "tlm/core/ring.h"

namespace heddle::model {

/// In the order of their arrival. While the first is held, all wait.
class RequestQueue {
 public:
  void push(Cycle arrival, Packet&& packet) { requests_.push(arrival, std::move(packet)); }
  [[nodiscard]] unsigned size() const { return requests_.size(); }
  /// When the first may go, or kNever.
  [[nodiscard]] Cycle next() const { return later(requests_.next(), held_until_); }
  [[nodiscard]] const Packet& front() const { return requests_[0]; }
  Packet pop() { return requests_.pop(); }

  void hold_until(Cycle cycle) { held_until_ = cycle; }
  [[nodiscard]] bool is_held() const { return held_until_ == kNever; }

 private:
  DelayLine<Packet> requests_;
  Cycle held_until_ = 0;
};

}  // namespace heddle::model
