// How long each request keeps an L2 slice's data banks.
#pragma once

#include <algorithm>

#include "configs/config.h"
#include "isa/machine/types.h"
#include "tlm/core/pacer.h"
#include "tlm/core/packet.h"

namespace heddle::model {

/// Timing contract. Reads and writes go at l2.slice_rate, and atomics a sector at a time. Changing part of a sector
/// means reading it first, so that has to wait for the result of the change before, if it was to the same sector.
class SlicePort {
 public:
  explicit SlicePort(const Config& config)
      : access_sectors_(config.l2_access_bytes / kSectorBytes),
        sector_(Pacer::steps(kSectorBytes / config.l2_slice_rate)),
        atomic_(Pacer::steps(config.l2_atomic_cycles)),
        partial_atomic_(std::max(atomic_, Pacer::steps(config.l2_partial_atomic_cycles))),
        rewrite_(Pacer::steps(config.l2_rewrite_cycles)),
        float_rewrite_(Pacer::steps(config.l2_float_atomic_cycles)) {}

  [[nodiscard]] Cycle free_at() const { return pacer_.free_at(); }

  /// A slice that is not the line's home only passes a change on.
  void occupy(const Packet& packet, bool at_home, Cycle now) {
    const bool partial = packet.words < kSectorWords;
    const bool atomic = packet.kind == Packet::Kind::kAtomic;
    const uint64_t operation = !at_home ? sector_ : partial ? partial_atomic_ : atomic_;
    const unsigned sectors = (count_bits(packet.sectors) + access_sectors_ - 1) & ~(access_sectors_ - 1);
    uint64_t time = atomic ? packet.operations * operation : sectors * sector_;
    if (at_home && packet.kind != Packet::Kind::kRead) {
      const unsigned follows = packet.line == changed_line_ && (packet.sectors & changed_sectors_) != 0 ? 1 : 0;
      if (!atomic) {
        time = std::max(time, partial ? follows * rewrite_ : 0);
      } else if (isa::is_float(packet.strong->instruction->type)) {
        time =
            std::max(time, (divide_up(packet.operations, count_bits(packet.sectors)) - 1 + follows) * float_rewrite_);
      }
      changed_line_ = packet.line;
      changed_sectors_ = packet.sectors;
    }
    pacer_.extend(now, time);
  }

 private:
  Pacer pacer_{1};
  unsigned access_sectors_;
  SectorMask changed_sectors_ = 0;
  uint64_t changed_line_ = 0;
  uint64_t sector_;
  uint64_t atomic_;
  uint64_t partial_atomic_;
  uint64_t rewrite_;
  uint64_t float_rewrite_;
};

}  // namespace heddle::model
