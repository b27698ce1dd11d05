#include "isa/exec/barriers.h"

#include <bit>

namespace heddle::isa {

void BarrierSet::reset(unsigned warps) {
  live_ = static_cast<uint8_t>(warps);
  exited_ = 0;
  waiting_ = 0;
  in_use_ = 0;
}

BarrierRelease BarrierSet::arrive(unsigned warp, const BarrierArrival& arrival) {
  Barrier& barrier = barriers_[arrival.barrier];
  if ((in_use_ >> arrival.barrier & 1U) == 0) barrier = {};
  in_use_ |= 1U << arrival.barrier;
  ++barrier.arrived;
  barrier.expected = arrival.expected_warps;
  barrier.pending.yes_votes += arrival.yes_votes;
  barrier.pending.no_votes += arrival.no_votes;

  BarrierRelease release;
  (arrival.waits ? barrier.pending : release).warps |= uint64_t{1} << warp;
  if (arrival.waits) ++waiting_;
  open_if_complete(arrival.barrier, release);
  return release;
}

BarrierRelease BarrierSet::exit() {
  --live_;
  ++exited_;
  BarrierRelease release;
  for (unsigned rest = in_use_; rest != 0; rest &= rest - 1) open_if_complete(std::countr_zero(rest), release);
  return release;
}

void BarrierSet::open_if_complete(unsigned index, BarrierRelease& release) {
  const Barrier& barrier = barriers_[index];
  if (barrier.arrived < (barrier.expected == 0 ? live_ : barrier.expected)) {
    // A barrier with a count may be meant for any warps, so exited ones stand in only when no other can come.
    const bool only_exited_missing =
        barrier.arrived + exited_ >= barrier.expected && std::popcount(barrier.pending.warps) == live_;
    if (!only_exited_missing) return;
  }
  release.warps |= barrier.pending.warps;
  release.yes_votes += barrier.pending.yes_votes;
  release.no_votes += barrier.pending.no_votes;
  waiting_ -= std::popcount(barrier.pending.warps);
  in_use_ &= ~(1U << index);
}

}  // namespace heddle::isa
