// A cache's tags. The data stays in the backing store.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <new>
#include <span>

#include "tlm/core/spread.h"
#include "tlm/interconnect/packet.h"

namespace heddle::model {

/// All zeros is an empty way.
struct Tag {
  uint64_t line_plus_one : 44;
  uint64_t valid : 4;  ///< Sectors that are there, or on their way.
  uint64_t dirty : 4;
  uint64_t words : 12;  ///< Three bits for each sector that is only partly written.

  [[nodiscard]] uint64_t line() const { return line_plus_one - 1; }

  void write(SectorMask sectors, unsigned words_each) {
    dirty |= sectors;
    update(sectors, words_each);
  }
  /// A sector becomes valid without a fetch once it has been written in full. Counting words, rather than keeping a
  /// mask of bytes, is exact unless a word is written twice before that.
  void update(SectorMask sectors, unsigned words_each) {
    if (words_each >= kSectorWords) valid |= sectors;
    for (const unsigned sector : Members(sectors & ~valid & kAllSectors)) {
      if ((words >> 3 * sector & 7U) + words_each >= kSectorWords) {
        valid |= bit(sector);
      } else {
        words += words_each << 3 * sector;
      }
    }
  }
};

/// Set-associative with least-recently-used replacement. Each set is kept in the order of its lines' last use.
class TagArray {
 public:
  /// Holds as many whole sets as `lines` allows, and at least one.
  TagArray(uint64_t lines, unsigned ways)
      : ways_(static_cast<unsigned>(std::clamp<uint64_t>(lines, 1, ways))),
        sets_(static_cast<unsigned>(std::max<uint64_t>(lines / ways_, 1))),
        spread_(sets_, true) {}

  /// Null if the line is absent. The pointer holds until the next call.
  [[nodiscard]] Tag* find(uint64_t line) {
    Tag* const set = set_of(line);
    const unsigned way = way_of(set, line);
    return set[way].line_plus_one == line + 1 ? &promote(set, way) : nullptr;
  }

  /// If the line is absent, it replaces `victim` and has no valid sector; else `victim` is left alone.
  Tag& find_or_replace(uint64_t line, Tag& victim) {
    Tag* const set = set_of(line);
    Tag& tag = promote(set, way_of(set, line));
    if (tag.line_plus_one != line + 1) {
      victim = tag;
      tag = {line + 1, 0, 0, 0};
    }
    return tag;
  }

  /// In the set of the line that was just found, the first dirty line after the `most` most recently used, or null.
  [[nodiscard]] Tag* dirty_beyond(unsigned most, Tag& found) const {
    if (most >= ways_) return nullptr;
    for (Tag& tag : std::span(&found, ways_)) {
      if (tag.dirty != 0 && most-- == 0) return &tag;
    }
    return nullptr;
  }

  void clear() { tags_.reset(); }

 private:
  struct Free {
    void operator()(Tag* tags) const { std::free(tags); }  // NOLINT(*-no-malloc)
  };

  Tag* set_of(uint64_t line) {
    if (!tags_) [[unlikely]] {
      // A large cache that is hardly used then costs neither time nor memory.
      tags_.reset(static_cast<Tag*>(std::calloc(size_t{sets_} * ways_, sizeof(Tag))));  // NOLINT(*-no-malloc)
      if (!tags_) throw std::bad_alloc();
    }
    return tags_.get() + size_t{spread_.locate(line).place} * ways_;
  }
  /// The line's way, else the first empty one, else the least recently used.
  [[nodiscard]] unsigned way_of(const Tag* set, uint64_t line) const {
    unsigned way = 0;
    while (way + 1 < ways_ && set[way].line_plus_one != line + 1 && set[way].line_plus_one != 0) ++way;
    return way;
  }
  static Tag& promote(Tag* set, unsigned way) {
    Tag carried = set[way];
    for (unsigned i = 0; i <= way; ++i) std::swap(carried, set[i]);
    return set[0];
  }

  unsigned ways_;
  unsigned sets_;
  Spread spread_;
  std::unique_ptr<Tag, Free> tags_;
};

}  // namespace heddle::model
