#include "isa/lower/backend/runs.h"

#include <algorithm>
#include <map>

#include "isa/lower/ir/cfg.h"
#include "isa/lower/ir/liveness.h"

namespace heddle::isa::ir {
namespace {

/// An operand of several words.
struct Demand {
  uint32_t urgency;
  uint32_t step;
  Code* code;
  Code::iterator inst;
  Operand* operand;
  bool is_result;

  /// When a copy that stands in for one of its words is live.
  [[nodiscard]] Range stand_in() const {
    return {step + (is_result && inst->overwrites() ? kWrite : kBefore), step + (is_result ? kPointsPerStep : kWrite)};
  }
};

std::vector<Demand> find_demands(Function& function) {
  const Loops loops(function);
  std::vector<Demand> demands;
  uint32_t step = 0;
  for (BlockId block = 0; block < function.blocks.size(); ++block) {
    Code& code = function.blocks[block].code;
    step += kPointsPerStep;
    for (auto inst = code.begin(); inst != code.end(); ++inst, step += kPointsPerStep) {
      for (Operand& result : inst->dst) {
        if (result.size > 1) demands.push_back({2 * loops.depth(block) + 1, step, &code, inst, &result, true});
      }
      for (Operand& source : inst->src) {
        if (source.size > 1 && !source.is_constant())
          demands.push_back({2 * loops.depth(block), step, &code, inst, &source, false});
      }
    }
  }
  std::ranges::stable_sort(demands, std::greater{}, &Demand::urgency);
  return demands;
}

class RunFormer {
 public:
  explicit RunFormer(Function& function) : function_(function), ranges_(live_ranges(function, Liveness(function))) {
    places_.resize(function.values.size());
  }

  std::vector<Run> form() {
    for (const Demand& demand : find_demands(function_)) satisfy(demand);
    std::vector<Run> runs;
    for (Group& group : groups_) {
      if (group.members.empty()) continue;
      Run& run = runs.emplace_back();
      for (const ValueId value : group.members)
        run.members.push_back({value, places_[value].offset - group.lives.begin()->first});
    }
    for (ValueId value = 0; value < ranges_.size(); ++value) {
      if (places_[value].group == kNone && !ranges_[value].empty()) runs.push_back({{{value, 0}}});
    }
    return runs;
  }

 private:
  struct Group {
    std::vector<ValueId> members;
    std::map<int, Ranges> lives;  ///< At each offset.
  };
  struct Place {
    uint32_t group = kNone;
    int offset = 0;

    friend bool operator==(Place, Place) = default;
  };

  Place place_of(ValueId value) {
    if (places_[value].group == kNone) {
      places_[value].group = static_cast<uint32_t>(groups_.size());
      groups_.push_back({{value}, {{0, std::move(ranges_[value])}}});
    }
    return places_[value];
  }

  /// Where an operand would start if its word `index` stayed as it is.
  Place start_for(const Operand& operand, int index) {
    if (!operand[index].is_value()) return {};
    const Place place = place_of(operand[index].id);
    return {place.group, place.offset - index};
  }

  [[nodiscard]] bool is_free(Place start, int index, const Ranges& ranges) const {
    const auto& lives = groups_[start.group].lives;
    const auto found = lives.find(start.offset + index);
    return found == lives.end() || !overlap(found->second, ranges);
  }

  /// Whether the operand can start there: its other words' places are free, and the run stays short.
  bool has_room(const Demand& demand, Place start) {
    const Operand& operand = *demand.operand;
    const auto& lives = groups_[start.group].lives;
    const int low = std::min(lives.begin()->first, start.offset);
    const int high = std::max(lives.rbegin()->first, start.offset + operand.size - 1);
    if (high - low >= static_cast<int>(kMaxWords)) return false;
    for (int index = 0; index < operand.size; ++index) {
      if (start_for(operand, index) != start && !is_free(start, index, {demand.stand_in()})) return false;
    }
    return true;
  }

  /// Makes the two places one, if they can be, and returns it.
  std::optional<Place> merge(Place kept, Place moved) {
    if (kept.group == moved.group) return std::nullopt;
    if (groups_[kept.group].members.size() < groups_[moved.group].members.size()) std::swap(kept, moved);
    Group& into = groups_[kept.group];
    Group& from = groups_[moved.group];
    const int shift = kept.offset - moved.offset;
    const int low = std::min(into.lives.begin()->first, from.lives.begin()->first + shift);
    const int high = std::max(into.lives.rbegin()->first, from.lives.rbegin()->first + shift);
    if (high - low >= static_cast<int>(kMaxWords)) return std::nullopt;
    for (const auto& [offset, ranges] : from.lives) {
      if (!is_free({kept.group, shift}, offset, ranges)) return std::nullopt;
    }
    for (const auto& [offset, ranges] : from.lives) unite(into.lives[offset + shift], ranges);
    for (const ValueId value : from.members) {
      places_[value] = {kept.group, places_[value].offset + shift};
      into.members.push_back(value);
    }
    from = {};
    return kept;
  }

  void satisfy(const Demand& demand) {
    Operand& operand = *demand.operand;
    // Groups are made on first sight, which must not happen while references to them are held.
    for (int index = 0; index < operand.size; ++index) start_for(operand, index);
    Place start;
    for (int index = 0; index < operand.size; ++index) {
      const Place candidate = start_for(operand, index);
      if (candidate.group == kNone || candidate == start || !has_room(demand, candidate)) continue;
      start = start.group == kNone ? candidate : merge(start, candidate).value_or(start);
    }
    if (start.group == kNone) {
      start.group = static_cast<uint32_t>(groups_.size());
      groups_.emplace_back();
    }
    for (int index = 0; index < operand.size; ++index) {
      if (start_for(operand, index) != start) add_stand_in(demand, operand[index], {start.group, start.offset + index});
    }
  }

  void add_stand_in(const Demand& demand, Word& word, Place place) {
    const Word original = word;
    word = function_.new_value(original.is_value() ? function_.values[original.id] : Bank::kVector);
    places_.push_back(place);
    groups_[place.group].members.push_back(word.id);
    unite(groups_[place.group].lives[place.offset], {demand.stand_in()});
    // A guarded write keeps what its other lanes held, so its stand-in starts as a copy too.
    if (!demand.is_result || !demand.inst->overwrites())
      Builder(function_, *demand.code, demand.inst).copy(word, original);
    if (demand.is_result)
      Builder(function_, *demand.code, std::next(demand.inst), demand.inst->origin).copy(original, word);
  }

  Function& function_;
  std::vector<Ranges> ranges_;
  std::vector<Place> places_;
  std::vector<Group> groups_;
};

}  // namespace

std::vector<Run> form_runs(Function& function) { return RunFormer(function).form(); }

}  // namespace heddle::isa::ir
