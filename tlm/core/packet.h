// What travels between the SMs and memory.
#pragma once

#include <cstdint>
#include <memory>

#include "tlm/core/bits.h"
#include "tlm/core/cycle.h"
#include "tlm/core/strong_access.h"

namespace heddle::model {

inline constexpr unsigned kLineBytes = 128;
inline constexpr unsigned kSectorBytes = 32;
inline constexpr unsigned kSectorWords = 8;

/// Some of a line's four sectors.
using SectorMask = uint8_t;
inline constexpr SectorMask kAllSectors = 0xf;

[[nodiscard]] constexpr uint64_t line_of(uint64_t address) { return address / kLineBytes; }
[[nodiscard]] constexpr SectorMask sector_of(uint64_t address) {
  return static_cast<SectorMask>(1U << (address % kLineBytes / kSectorBytes));
}

enum class AccessKind : uint8_t { kRead, kWrite, kAtomic };

/// A request for part of one line, which comes back to its sender as the response. It is a value, which each unit moves
/// to the next: nothing in it points into its sender.
struct Packet {
  using Kind = AccessKind;
  static constexpr uint16_t kCopyEngine = 0xffff;  ///< In place of an SM.

  Cycle arrival = 0;  ///< At the unit it was last sent to.
  uint64_t line = 0;
  std::unique_ptr<StrongAccess> strong{};  ///< The lanes of an access that takes effect in L2.
  uint32_t tag = 0;                        ///< The sender's own number for it.
  uint16_t sm = 0;
  uint16_t flits = 1;  ///< Cycles that it holds a port on its present way.
  uint16_t slice = 0;  ///< Where it enters L2.
  uint8_t launch = 0;  ///< The slot of the launch that it works for; 0 for none.
  Kind kind = Kind::kRead;
  SectorMask sectors = 0;
  uint8_t words = 0;       ///< That a write or an atomic covers in each sector, or a read that wants less than all.
  uint8_t operations = 0;  ///< Of an atomic: a sector counts once for each lane on its busiest word.
  bool returns_data : 1 = false;
  bool bulk : 1 = false;  ///< Of a bulk copy.
  uint8_t spare : 6 = 0;  ///< Fills their byte, so that moving a packet need not read its new place.

  [[nodiscard]] unsigned request_bytes() const {
    return kSectorBytes * (kind == Kind::kAtomic ? operations : kind == Kind::kWrite ? count_bits(sectors) : 0);
  }
  /// A write that covers its sectors only in part has a flit of byte enables.
  [[nodiscard]] unsigned mask_flits() const { return kind == Kind::kWrite && words < kSectorWords ? 1 : 0; }
  [[nodiscard]] unsigned response_bytes() const {
    const unsigned each = kind == Kind::kRead && words != 0 ? 4 * words : kSectorBytes;
    return returns_data ? each * count_bits(sectors) : 0;
  }
};

/// The sectors of every burst that these touch.
[[nodiscard]] constexpr SectorMask whole_bursts(SectorMask sectors, unsigned burst_bytes) {
  if (burst_bytes <= kSectorBytes || sectors == 0) return sectors;
  if (burst_bytes >= kLineBytes) return kAllSectors;
  return static_cast<SectorMask>(sectors | (sectors & 0b0101) << 1 | (sectors & 0b1010) >> 1);
}

/// Cycles on a port that is `width` bytes wide. A header alone takes one, and travels beside any data.
[[nodiscard]] constexpr uint16_t flits_for(unsigned bytes, unsigned width) {
  return static_cast<uint16_t>(bytes <= width ? 1 : divide_up(bytes, width));
}

/// Offers a packet to a unit that may be busy: valid and ready in one call. A unit that takes it moves it away.
struct Handoff {
  Cycle now = 0;
  Packet* packet = nullptr;
  /// The answer: `now` if it was taken, else the first cycle in which it is worth offering again.
  Cycle taken_at = 0;

  [[nodiscard]] bool taken() const { return taken_at == now; }
};

/// An SM's oldest request has left the crossbar's input queue.
struct LinkCredit {
  Cycle arrival = 0;
};

/// Between a slice and its channel.
struct DramAccess {
  uint64_t line = 0;
  uint64_t channel_line = 0;  ///< Counting only its channel's lines.
  uint8_t slice = 0;          ///< Among the channel's.
  uint8_t launch = 0;
  SectorMask sectors = 0;  ///< Whole bursts.
  bool write = false;
  bool fill = false;   ///< A read whose slice waits for it. Nothing else is answered.
  Cycle cycle = 0;     ///< To the channel, the present one; back from it, that of its arrival, which is later.
  Cycle taken_at = 0;  ///< As in Handoff.
};

/// A line that a copy or an untimed launch left in L2, while no timed launch was there to see it pass.
struct CopiedLine {
  Cycle now = 0;
  uint64_t line = 0;
  SectorMask sectors = kAllSectors;  ///< With none, the slice drops its copy of its peer's line.
  uint16_t sm = Packet::kCopyEngine;
  AccessKind kind = AccessKind::kWrite;
  bool is_for_peer = false;  ///< The other partition keeps a copy.

  // The slice's answer.
  bool was_there = false;
  bool outdates_peer = false;
};

}  // namespace heddle::model
