// A cache's tags under its policy.
#pragma once

#include <string>

#include "tlm/core/cache_policy.h"
#include "tlm/core/prefetch.h"
#include "tlm/core/site.h"

namespace heddle::model {

/// A `number` is what CachePolicy::set_of() gets. A pointer to a tag holds until the next access().
class Cache {
 public:
  struct Lookup {
    Tag* tag = nullptr;  ///< Null if it bypasses. A new one has no valid sector.
    Tag victim{};
    TagArray::Set set{};
  };

  Cache(const std::string& policy, const Site& site);
  /// Also empties it.
  void resize(uint64_t lines, unsigned ways);
  void clear() { tags_.clear(); }
  /// Drops the lines below `end`, dirty or not.
  void drop_below(uint64_t end);

  /// Null if the line is absent. This is not a use of it.
  [[nodiscard]] Tag* find(uint64_t number, uint64_t line) {
    const TagArray::Set set = set_of(number);
    const unsigned rank = TagArray::rank_of(set, line);
    return rank < set.size() && set[rank].line_plus_one != 0 ? &set[rank] : nullptr;
  }

  void prefetch_set(uint64_t number) {
    const TagArray::Set set = set_of(number);
    prefetch(set.data());
    prefetch(&set[set.size() / 2]);
    prefetch(&set.back());
  }

  [[nodiscard]] Lookup access(uint64_t number, const CacheAccess& access) {
    Lookup lookup{.set = set_of(number)};
    const TagArray::Set set = lookup.set;
    const unsigned ways = tags_.ways();
    unsigned from = TagArray::rank_of(set, access.line);
    unsigned to = 0;
    if (from < ways && set[from].line_plus_one != 0) {
      to = policy_.ask_below(ways, "rank_after_hit()",
                             [&](CachePolicy& own) { return own.rank_after_hit(access, from); });
    } else {
      if (access.kind != AccessKind::kAtomic &&
          policy_.ask("bypasses()", [&](CachePolicy& own) { return own.bypasses(access); }))
        return lookup;
      if (from == ways)
        from = policy_.ask_below(ways, "victim()", [&](CachePolicy& own) { return own.victim(access, set); });
      to = policy_.ask_below(ways, "rank_after_miss()", [&](CachePolicy& own) { return own.rank_after_miss(access); });
      lookup.victim = std::exchange(set[from], {access.line + 1, 0, 0, 0, 0});
    }
    while (to > from && set[to].line_plus_one == 0) --to;
    lookup.tag = &TagArray::move(set, from, to);
    return lookup;
  }

 private:
  [[nodiscard]] TagArray::Set set_of(uint64_t number) {
    return tags_.set(policy_.ask_below(tags_.sets(), "set_of()", [&](CachePolicy& own) { return own.set_of(number); }));
  }

  TagArray tags_{1, 1};
  Named<CachePolicy> policy_;
};

}  // namespace heddle::model
