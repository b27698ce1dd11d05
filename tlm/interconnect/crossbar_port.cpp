#include "tlm/interconnect/crossbar_port.h"

#include <algorithm>

namespace heddle::model {

CrossbarPort::CrossbarPort(unsigned inputs, unsigned depth, std::shared_ptr<Storage> storage)
    : last_(inputs - 1),
      depth_(depth),
      occupied_(divide_up(inputs, 64)),
      sizes_(inputs),
      queues_(inputs),
      nodes_(std::move(storage)) {}

unsigned CrossbarPort::occupied_after(unsigned input) const {
  const unsigned word = input / 64;
  const uint64_t above = occupied_[word] & ~uint64_t{1} << input % 64;
  const unsigned next_word = next_in_turn(occupied_words_, word);
  return static_cast<unsigned>(
      either(above != 0, word * 64 + lowest(above), next_word * 64 + lowest(occupied_[next_word])));
}

void CrossbarPort::arbitrate(Cycle now) {
  const unsigned first = occupied_after(last_);
  unsigned input = first;
  for (first_arrival_ = kNever; queues_[input].front().packet.arrival > now;) {
    first_arrival_ = std::min(first_arrival_, queues_[input].front().packet.arrival);
    input = occupied_after(input);
    if (input == first) return;
  }
  granted_ = &queues_[input].pop();
  granted_flits_ = granted_->packet.flits;
  last_ = input;
}

}  // namespace heddle::model
