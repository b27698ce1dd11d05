#include "isa/lower/ir/liveness.h"

#include <utility>

namespace heddle::isa::ir {
namespace {

struct Event {
  enum Kind : uint8_t { kWritten, kReadFirst, kReadAtEnd };
  ValueId value;
  Kind kind;
  BlockId block;
};

/// Sorted by value, and within one value with its writes first.
std::vector<Event> find_events(const Function& function) {
  std::vector<Event> events;
  std::vector<BlockId> written_in(function.values.size(), kNone);
  std::vector<BlockId> read_in(function.values.size(), kNone);
  for (BlockId block = 0; block < function.blocks.size(); ++block) {
    const auto write = [&](Word word) {
      if (std::exchange(written_in[word.id], block) != block) events.push_back({word.id, Event::kWritten, block});
    };
    for (const Phi& phi : function.blocks[block].phis) {
      write(Word::value(phi.result));
      for (const auto& [from, word] : phi.inputs) {
        if (word.is_value()) events.push_back({word.id, Event::kReadAtEnd, from});
      }
    }
    for (const Inst& inst : function.blocks[block].code) {
      for_each_use(inst, [&](Word word) {
        if (written_in[word.id] != block && std::exchange(read_in[word.id], block) != block) {
          events.push_back({word.id, Event::kReadFirst, block});
        }
      });
      if (inst.overwrites()) for_each_definition(inst, write);
    }
  }
  // Most values never leave their block, and need no sorting.
  for (const Event& event : events) {
    if (event.kind == Event::kReadAtEnd) read_in[event.value] = event.block;
  }
  std::erase_if(events, [&](const Event& event) { return read_in[event.value] == kNone; });
  std::ranges::sort(events, {}, [](const Event& event) { return uint64_t{event.value} << 2 | event.kind; });
  return events;
}

}  // namespace

// Walks up from each read to the writes that reach it, so the cost is the size of the answer.
Liveness::Liveness(const Function& function) : live_in(function.blocks.size()), live_out(function.blocks.size()) {
  std::vector<ValueId> last_written(function.blocks.size(), kNone);
  std::vector<BlockId> pending;
  for (const Event& event : find_events(function)) {
    const auto add = [&](std::vector<ValueId>& set) {
      if (!set.empty() && set.back() == event.value) return false;
      set.push_back(event.value);
      return true;
    };
    const auto reach_end = [&](BlockId block) {
      if (add(live_out[block]) && last_written[block] != event.value) pending.push_back(block);
    };
    if (event.kind == Event::kWritten) last_written[event.block] = event.value;
    if (event.kind == Event::kReadFirst) pending.push_back(event.block);
    if (event.kind == Event::kReadAtEnd) reach_end(event.block);
    while (!pending.empty()) {
      const BlockId block = pending.back();
      pending.pop_back();
      if (add(live_in[block])) std::ranges::for_each(function.blocks[block].predecessors, reach_end);
    }
  }
}

std::vector<Ranges> live_ranges(const Function& function, const Liveness& liveness) {
  std::vector<Ranges> ranges(function.values.size());
  uint32_t end = 0;
  for (const Block& block : function.blocks) end += kPointsPerStep * static_cast<uint32_t>(block.code.size() + 1);
  // Backwards, so a value's last range is its earliest. It starts at `start` until a write says otherwise.
  for (size_t index = function.blocks.size(); index-- > 0;) {
    const Block& block = function.blocks[index];
    const uint32_t start = end - kPointsPerStep * static_cast<uint32_t>(block.code.size() + 1);
    const auto extend = [&](ValueId value, Range range) {
      Ranges& list = ranges[value];
      if (list.empty() || list.back().from > range.to) return list.push_back(range);
      list.back().from = std::min(list.back().from, range.from);
    };
    for (const ValueId value : liveness.live_out[index]) extend(value, {start, end});
    for (auto inst = block.code.rbegin(); inst != block.code.rend(); ++inst) {
      end -= kPointsPerStep;
      for_each_definition(*inst, [&](Word word) {
        extend(word.id, {end + kWrite, end + kPointsPerStep});
        if (inst->overwrites()) ranges[word.id].back().from = end + kWrite;
      });
      for_each_use(*inst, [&](Word word) { extend(word.id, {start, end + kWrite}); });
    }
    for (const Phi& phi : block.phis) extend(phi.result, {start, end});
    end = start;
  }
  for (Ranges& list : ranges) std::ranges::reverse(list);
  return ranges;
}

bool overlap(const Ranges& a, const Ranges& b) {
  if (a.size() > b.size()) return overlap(b, a);
  return std::ranges::any_of(a, [&](Range range) {
    const auto next = std::ranges::upper_bound(b, range.from, {}, &Range::to);
    return next != b.end() && next->from < range.to;
  });
}

void unite(Ranges& into, const Ranges& more) {
  for (const Range range : more) {
    const auto next = std::ranges::upper_bound(into, range.from, {}, &Range::to);
    if (next != into.begin() && std::prev(next)->to == range.from) {
      std::prev(next)->to = range.to;
    } else {
      into.insert(next, range);
    }
  }
}

}  // namespace heddle::isa::ir
