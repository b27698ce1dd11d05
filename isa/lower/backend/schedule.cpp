// List scheduling by critical path. As in ptxas, loads rise as far as a budget of registers lets them, and the budget
// is the next step of occupancy above what the code needs in its original order, or above what ptxas took.
#include <algorithm>
#include <numeric>
#include <tuple>
#include <unordered_map>

#include "isa/lower/backend/dependences.h"
#include "isa/lower/backend/passes.h"
#include "isa/lower/backend/pressure.h"

namespace heddle::isa::ir {
namespace {

/// Bounds the cost of scheduling, which grows with the square of a region's length.
constexpr size_t kLongestRegion = 320;
constexpr size_t kMostValuesForSecondTry = 8000;
constexpr uint32_t kShortWait = 40;
constexpr uint32_t kLongWait = 400;
constexpr int kTightRegisters = 10;
constexpr int kPredicateBudget = 6;
constexpr int kUniformBudget = 48;
/// Runs of registers never pack perfectly.
constexpr int kFragmentation = 1;

/// Nothing moves across it: the end of a block, of what would be one in real code, or a reading of the clock.
bool ends_region(const Inst& inst) {
  if (inst.opcode == Opcode::kNop) return inst.pipeline == Pipeline::kBranch;
  if (inst.opcode == Opcode::kSpecial) return !is_pure(inst);
  // Nothing may read a wgmma's sums before the wait for it.
  return (inst.opcode >= Opcode::kBranch && inst.opcode != Opcode::kBarrier) || inst.opcode == Opcode::kWarpgroupWait;
}

class Region {
 public:
  /// Walks `live` back from the region's end to its start. `guard` is that of the instruction which ends it.
  Region(const Function& function, std::vector<Code::iterator> code, Word guard, LiveSet& live)
      : code_(std::move(code)), dependences_(find_dependences(code_)), nodes_(code_.size()) {
    std::unordered_map<ValueId, uint32_t> open_lives;
    const auto life_of = [&](ValueId value) {
      const auto [open, is_new] = open_lives.emplace(value, lives_.size());
      if (is_new) lives_.push_back({static_cast<size_t>(function.values[value]), live.contains(value) ? 1U : 0U});
      return open->second;
    };
    for (size_t index = code_.size(); index-- > 0;) {
      const Inst& inst = *code_[index];
      Node& node = nodes_[index];
      for_each_definition(inst, [&](Word word) {
        if (!inst.overwrites() || !live.contains(word.id)) return;
        ++node.births[lives_[life_of(word.id)].bank];
        open_lives.erase(word.id);
      });
      for_each_use(inst, [&](Word word) {
        const bool is_reborn =
            inst.overwrites() && std::ranges::count(inst.dst[0], word) + std::ranges::count(inst.dst[1], word) != 0;
        const size_t known = lives_.size();
        const uint32_t life = life_of(word.id);
        if (is_reborn && life == known) lives_[life].readers = 0;
        if (std::ranges::count(node.reads, life) != 0) return;
        node.reads.push_back(life);
        ++lives_[life].readers;
      });
      original_peak_ = std::max(original_peak_, live.pressure()[0]);
      live.step_back(inst);
      node.height = inst.dst[0].present() ? typical_latency(inst) : 1;
      for_each_definition(inst, [&](Word word) {
        if (word == guard) node.height = std::max(node.height, kGuardLatency);
      });
      node.pipeline = pipeline_of(inst);
      node.feeds_long_wait = node.height >= kLongWait;
      for (const auto [later, latency] : dependences_[index]) {
        node.feeds_long_wait |= latency > 1 && nodes_[later].feeds_long_wait;
        node.height = std::max(node.height, latency + nodes_[later].height);
        ++nodes_[later].waiting_for;
      }
    }
    entry_pressure_ = live.pressure();
  }

  /// Moves the instructions, in their new order, to just before `end`.
  void reorder(Code& code, Code::iterator end, int budget) const {
    for (const uint32_t index : order_within(budget)) code.splice(end, code, code_[index]);
  }

 private:
  /// From a write of a register to its last read. One that outlasts the region has a reader that never comes.
  struct Life {
    size_t bank;
    uint32_t readers;
  };
  struct Node {
    std::vector<uint32_t> reads;  ///< Lives.
    Pressure births{};
    uint32_t height = 0;  ///< Cycles from its start to the end of the region, at least.
    uint32_t waiting_for = 0;
    Pipeline pipeline = Pipeline::kFloat;
    bool feeds_long_wait = false;  ///< It is a global load, or one needs its result.
  };

  [[nodiscard]] std::vector<uint32_t> order_within(int budget) const {
    // Work that was started early can push the peak past the budget later, which a tighter one usually cures.
    for (int allowed = budget, attempt = 0; attempt < 4; ++attempt) {
      auto [order, peak] = Run(*this, {allowed, kPredicateBudget, kUniformBudget}).finish();
      if (peak <= std::max(budget, original_peak_)) return std::move(order);
      allowed -= peak - budget;
    }
    return with_loads_lifted(budget);
  }

  /// The original order, but that each global load and its address go up until the registers run out.
  [[nodiscard]] std::vector<uint32_t> with_loads_lifted(int budget) const {
    std::vector<uint32_t> order(nodes_.size());
    std::iota(order.begin(), order.end(), 0);
    for (uint32_t index = 0; index < order.size(); ++index) {
      const Node& node = nodes_[index];
      if (!node.feeds_long_wait || node.births[1] != 0) continue;
      const std::vector<int> before = Run(*this, {}).pressures_before(order);
      uint32_t place = index;
      while (place != 0 && before[place - 1] + node.births[0] <= budget && before[place] + node.births[0] <= budget &&
             !nodes_[order[place - 1]].feeds_long_wait &&
             std::ranges::count(dependences_[order[place - 1]], index, &Dependence::later) == 0)
        --place;
      std::rotate(order.begin() + place, order.begin() + index, order.begin() + index + 1);
    }
    return order;
  }

  /// One attempt at an order.
  class Run {
   public:
    Run(const Region& region, const Pressure& budget)
        : region_(region),
          budget_(budget),
          pressure_(region.entry_pressure_),
          lives_(region.lives_),
          earliest_(region.nodes_.size()) {
      for (const Node& node : region.nodes_) {
        if (node.waiting_for == 0) ready_.push_back(static_cast<uint32_t>(waiting_for_.size()));
        waiting_for_.push_back(node.waiting_for);
      }
    }

    /// The order, and the most vector registers that it holds at once.
    std::pair<std::vector<uint32_t>, int> finish() {
      std::vector<uint32_t> order;
      int peak = 0;
      while (!ready_.empty()) {
        auto best = ready_.begin();
        auto best_rank = rank_of(*best);
        for (auto other = std::next(best); other != ready_.end(); ++other) {
          if (const auto rank = rank_of(*other); rank < best_rank) std::tie(best, best_rank) = std::pair(other, rank);
        }
        order.push_back(*best);
        ready_.erase(best);
        issue(order.back());
        peak = std::max(peak, pressure_[0]);
      }
      return {std::move(order), peak};
    }

    /// The vector registers in use before each instruction of a given order.
    std::vector<int> pressures_before(const std::vector<uint32_t>& order) {
      std::vector<int> pressures;
      for (const uint32_t index : order) {
        pressures.push_back(pressure_[0]);
        issue(index);
      }
      return pressures;
    }

   private:
    [[nodiscard]] Pressure growth_of(uint32_t index) const {
      Pressure growth = region_.nodes_[index].births;
      for (const uint32_t life : region_.nodes_[index].reads)
        growth[lives_[life].bank] -= lives_[life].readers == 1 ? 1 : 0;
      return growth;
    }

    /// A pipeline of half the width cannot take two instructions in a row, so other work goes between them.
    [[nodiscard]] uint32_t start_of(uint32_t index) const {
      const Pipeline pipeline = region_.nodes_[index].pipeline;
      const bool is_narrow =
          pipeline == Pipeline::kInteger || pipeline == Pipeline::kIntegerMultiply || pipeline == Pipeline::kDouble;
      return std::max(earliest_[index], now_ + (is_narrow && pipeline == last_pipeline_ ? 1 : 0));
    }

    /// Lower is better: what fits the budget, then what can start soonest, then the longest chain. When nothing fits,
    /// the original order is known to get through.
    [[nodiscard]] std::tuple<bool, uint32_t, int64_t, uint32_t> rank_of(uint32_t index) const {
      const Pressure growth = growth_of(index);
      for (size_t bank = 0; bank < growth.size(); ++bank) {
        if (growth[bank] > 0 && pressure_[bank] + growth[bank] > budget_[bank]) return {true, 0, 0, index};
      }
      // With few registers left, each global load is started before the next one's address takes any.
      const bool is_tight = pressure_[0] + kTightRegisters > budget_[0];
      if (is_tight && region_.nodes_[index].feeds_long_wait && earliest_[index] < now_ + kShortWait)
        return {false, 0, 0, index};
      return {false, start_of(index), -int64_t{region_.nodes_[index].height}, index};
    }

    void issue(uint32_t index) {
      const Pressure growth = growth_of(index);
      for (size_t bank = 0; bank < growth.size(); ++bank) pressure_[bank] += growth[bank];
      for (const uint32_t life : region_.nodes_[index].reads) --lives_[life].readers;
      now_ = start_of(index);
      last_pipeline_ = region_.nodes_[index].pipeline;
      for (const auto [later, latency] : region_.dependences_[index]) {
        earliest_[later] = std::max(earliest_[later], now_ + latency);
        if (--waiting_for_[later] == 0) ready_.push_back(later);
      }
      ++now_;
    }

    const Region& region_;
    Pressure budget_, pressure_;
    std::vector<Life> lives_;
    std::vector<uint32_t> earliest_, waiting_for_, ready_;
    uint32_t now_ = 0;
    Pipeline last_pipeline_ = Pipeline::kFloat;
  };

  std::vector<Code::iterator> code_;
  std::vector<std::vector<Dependence>> dependences_;
  std::vector<Node> nodes_;
  std::vector<Life> lives_;
  Pressure entry_pressure_{};
  int original_peak_ = 0;
};

/// The most registers that leave room for as many warps as `registers` do.
unsigned step_of_occupancy(unsigned registers, const Target& target) {
  if (target.compute_capability < 20) return static_cast<unsigned>(align_up(registers, 2));
  constexpr unsigned kWarpsAtOnce = 4;
  constexpr unsigned kUnit = 8;
  const unsigned file = target.registers_per_sm / kWarpSize / kWarpsAtOnce;
  const auto rounded = static_cast<unsigned>(align_up(registers, kUnit));
  return std::max(rounded, file / std::max(file / rounded, 1U) / kUnit * kUnit);
}

int register_budget(int needed, const Target& target, const RegisterBounds& bounds) {
  const unsigned overhead = reserved_registers(target) + kFragmentation;
  const unsigned wanted = std::max(static_cast<unsigned>(needed) + overhead, bounds.assembled);
  const unsigned total = std::max(step_of_occupancy(wanted, target), registers_at_full_occupancy(target));
  return static_cast<int>(std::min(total - overhead, bounds.limit - kFragmentation));
}

/// How many registers more than the budget the allocator would take.
int excess_over(int budget, Function function) {
  constexpr unsigned kPlenty = 512;
  const auto allocation = allocate_registers(function, 0, kPlenty, false);
  return allocation ? static_cast<int>(allocation->vector_registers) - kFragmentation - budget : 0;
}

}  // namespace

void schedule_within(Function& function, const Liveness& liveness, int budget) {
  LiveSet live(function);
  for (BlockId block = 0; block < function.blocks.size(); ++block) {
    Code& code = function.blocks[block].code;
    live.reset(liveness.live_out[block]);
    for (auto end = code.end(); end != code.begin();) {
      std::vector<Code::iterator> region;
      auto first = end;
      while (first != code.begin() && region.size() < kLongestRegion && !ends_region(*std::prev(first)))
        region.push_back(--first);
      if (region.size() < 2) {
        live.step_back(*--end);
        continue;
      }
      const size_t length = region.size();
      std::ranges::reverse(region);
      Region(function, std::move(region), end == code.end() ? Word{} : end->guard[0], live).reorder(code, end, budget);
      end = std::prev(end, static_cast<std::ptrdiff_t>(length));
    }
  }
}

void schedule(Function& function, const Target& target, const RegisterBounds& bounds) {
  const Liveness liveness(function);
  const int budget = register_budget(peak_pressure(function, liveness), target, bounds);
  if (function.values.size() < static_cast<size_t>(budget) || function.values.size() > kMostValuesForSecondTry) {
    return schedule_within(function, liveness, budget);
  }
  // Vectors can pack so badly that the budget is missed. A more modest order may then keep the step of occupancy.
  const Function original = function;
  schedule_within(function, liveness, budget);
  if (peak_pressure(function, liveness) + static_cast<int>(kMaxWords) < budget) return;
  const int excess = excess_over(budget, function);
  if (excess <= 0) return;
  for (const int cut : {(excess + 1) / 2, excess + 1}) {
    Function modest = original;
    schedule_within(modest, liveness, budget - cut);
    if (excess_over(budget, modest) > 0) continue;
    function = std::move(modest);
    return;
  }
}

}  // namespace heddle::isa::ir
