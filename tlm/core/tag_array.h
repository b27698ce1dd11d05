// A cache's tags. The data stays in the backing store.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <utility>

#include "tlm/core/hot_vector.h"
#include "tlm/core/packet.h"

namespace heddle::model {

/// All zeros is an empty way. Physical addresses have at most 47 bits.
struct Tag {
  uint64_t line_plus_one : 40;
  uint64_t valid : 4;   ///< Sectors that are there, or on their way.
  uint64_t marked : 4;  ///< In L1, those on their way. In L2, those that the other partition has copied.
  uint64_t dirty : 4;
  uint64_t words : 12;  ///< Three bits for each sector that is only partly written.

  [[nodiscard]] uint64_t line() const { return line_plus_one - 1; }

  void write(SectorMask sectors, unsigned words_each) {
    dirty |= sectors;
    update(sectors, words_each);
  }
  /// A sector becomes valid without a fetch once it has been written in full. Words are counted, not kept as a mask,
  /// and a write gives only its sectors' mean. So all are also complete once the line has had as many as they lacked.
  void update(SectorMask sectors, unsigned words_each) {
    if (words_each >= kSectorWords) valid |= sectors;
    const SectorMask open = (sectors & ~valid) | partial();
    int lacking = 0;
    for (const unsigned sector : Members(open)) {
      const unsigned added = (sectors & bit(sector)) != 0 ? words_each : 0;
      const int lacks = static_cast<int>(kSectorWords - (words >> 3 * sector & 7U) - added);
      lacking += lacks;
      if (lacks <= 0) {
        valid |= bit(sector);
      } else {
        words += added << 3 * sector;
      }
    }
    if (lacking <= 0) valid |= open;
  }
  [[nodiscard]] SectorMask partial() const {
    const unsigned begun = words | words >> 1 | words >> 2;
    return static_cast<SectorMask>(((begun & 1) | (begun >> 2 & 2) | (begun >> 4 & 4) | (begun >> 6 & 8)) & ~valid);
  }
};

/// Each set is kept in an order of rank, with its empty ways last.
class TagArray {
 public:
  using Set = std::span<Tag>;

  /// Holds as many whole sets as `lines` allows, and at least one.
  TagArray(uint64_t lines, unsigned ways) { resize(lines, ways); }

  [[nodiscard]] unsigned sets() const { return sets_; }
  [[nodiscard]] unsigned ways() const { return ways_; }
  [[nodiscard]] Set set(unsigned index) {
    if (tags_.empty()) [[unlikely]] {
      fill();  // Only now, so that a cache that is not used costs neither time nor memory.
    }
    return {tags_.data() + size_t{index} * ways_, ways_};
  }
  void clear() { tags_.clear(); }
  /// Also empties it.
  void resize(uint64_t lines, unsigned ways) {
    ways_ = static_cast<unsigned>(std::clamp<uint64_t>(lines, 1, ways));
    sets_ = static_cast<unsigned>(std::max<uint64_t>(lines / ways_, 1));
    clear();
  }

  /// Of the line, else of the first empty way, else the number of ways.
  [[nodiscard]] static unsigned rank_of(Set set, uint64_t line) {
    unsigned rank = 0;
    while (rank < set.size() && set[rank].line_plus_one != line + 1 && set[rank].line_plus_one != 0) ++rank;
    return rank;
  }
  /// The lines between make way.
  static Tag& move(Set set, unsigned from, unsigned to) {
    const Tag moved = set[from];
    // As whole words and a step at a time, or the compiler moves each field on its own, or calls memmove.
    const auto copy = [&](unsigned source) {
      set[from] = std::bit_cast<Tag>(opaque(std::bit_cast<uint64_t>(set[source])));
    };
    for (; from > to; --from) copy(from - 1);
    for (; from < to; ++from) copy(from + 1);
    return set[to] = moved;
  }

  /// For a cache that needs no policy: makes the line its set's most recently used, and returns whether it was there.
  bool touch(unsigned index, uint64_t line) {
    const Set ways = set(index);
    const unsigned rank = std::min(rank_of(ways, line), ways_ - 1);
    const bool hit = ways[rank].line_plus_one == line + 1;
    if (!hit) ways[rank] = {line + 1, 0, 0, 0, 0};
    if (rank != 0) move(ways, rank, 0);
    return hit;
  }

 private:
  [[gnu::noinline]] void fill() { tags_.resize(size_t{sets_} * ways_); }

  unsigned ways_ = 1;
  unsigned sets_ = 1;
  HotVector<Tag> tags_;
};

}  // namespace heddle::model
