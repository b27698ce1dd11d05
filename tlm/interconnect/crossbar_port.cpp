#include "tlm/interconnect/crossbar_port.h"

#include <algorithm>

namespace heddle::model {

CrossbarPort::CrossbarPort(unsigned inputs, unsigned depth)
    : last_(inputs - 1), depth_(depth), occupied_(divide_up(inputs, 64)), queues_(inputs) {}

void CrossbarPort::arbitrate(Cycle now) {
  first_arrival_ = kNever;
  const auto words = static_cast<unsigned>(occupied_.size());
  const uint64_t after_last = ~uint64_t{1} << last_ % 64;
  // The last grant's word is visited twice: first above that input, and in the end up to it.
  for (unsigned step = 0, word = last_ / 64; step <= words; ++step, word = word + 1 == words ? 0 : word + 1) {
    const uint64_t in_turn = step == 0 ? after_last : step == words ? ~after_last : ~uint64_t{0};
    for (const unsigned index : Members(occupied_[word] & in_turn)) {
      Queue& queue = queues_[word * 64 + index];
      if (queue.arrival > now) {
        first_arrival_ = std::min(first_arrival_, queue.arrival);
        continue;
      }
      granted_ = &queue.packets.pop();
      granted_flits_ = granted_->flits;
      last_ = word * 64 + index;
      if (!queue.packets.empty()) {
        queue.arrival = queue.packets.front().arrival;
        __builtin_prefetch(queue.packets.front().next);
      }
      return;
    }
  }
}

}  // namespace heddle::model
