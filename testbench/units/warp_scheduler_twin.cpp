// heddle_warp_scheduler.sv behind SchedulerUnit's sockets.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <queue>
#include <vector>

#include "isa/exec/block.h"
#include "testbench/core/twin.h"
#include "testbench/units/twins.h"
#include "tlm/sm/issue/scheduler_model.h"

namespace heddle::testbench {
namespace {

std::vector<Parameters> scheduler_variants(const Config& config) {
  const std::array<std::string_view, 5> policies{"loose_round_robin", "greedy_then_oldest", "greedy_then_youngest",
                                                 "two_level", "oldest_block_first"};
  const auto policy = std::ranges::find(policies, config.scheduler_policy);
  if (policy == policies.end()) {
    throw std::runtime_error(fmt::format(
        "warp_scheduler's RTL has no policy '{}'\nhelp: to write one in RTL, put a heddle_warp_picker.sv in --rtl-dir",
        config.scheduler_policy));
  }
  Parameters parameters{{"Warps", config.max_threads / 32},    {"Schedulers", config.schedulers},
                        {"IssueWidth", config.issue_width},    {"IssueInterval", config.issue_interval},
                        {"Policy", policy - policies.begin()}, {"GroupSize", config.two_level_group},
                        {"QueuePlaces", config.lsu_queue},     {"MultiplyPasses", config.multiply_passes}};
  const std::array<const char*, model::kPipeKinds> names{"SpPipes",   "IntPipes",    "SfuPipes",
                                                         "Fp64Pipes", "TensorPipes", "UniformPipes"};
  const model::PipeLayout layout = model::lay_out_pipes(config);
  for (unsigned kind = 0; kind < model::kPipeKinds; ++kind) parameters.emplace_back(names[kind], layout[kind].pipes);
  parameters.emplace_back("Entries", config.pending_results);
  return {parameters};
}

/// The model's units announce a write-back, or the end of a warp's wait, as soon as they know its cycle. Hardware would
/// signal it in the cycle before, and so the RTL gets it then.
class SchedulerTwin final : public model::SchedulerModel, private model::Clocked {
 public:
  SchedulerTwin(const sc_core::sc_module_name& name, const model::Site& site, TwinKind& kind)
      : SchedulerModel(name, site), residents_(site.residents), twin_(kind, this->name()) {
    admissions.deliver_to<&SchedulerTwin::admit>(this);
    offers.deliver_to<&SchedulerTwin::offer>(this);
    write_backs.deliver_to<&SchedulerTwin::write_back>(this);
    credits.deliver_to<&SchedulerTwin::credit>(this);
    pauses.deliver_to<&SchedulerTwin::pause>(this);
    site.domain->add(*this);
    twin_.reset();
  }

  Cycle tick(Cycle now) override {
    if (twin_.lockstep()) compare(now);
    read_issues(now);
    for (model::Issue& issue : issued_) issues.send(issue);
    return scheduler_.next_cycle();
  }

  [[nodiscard]] bool serves_async_units() const override { return false; }

  void reset() override {
    SchedulerModel::reset();
    twin_.reset();
    signals_ = {};
    slots_.assign(warps_, {});
    issued_.clear();
    busy_until_ = 0;
    driven_ = false;
  }

 private:
  static constexpr unsigned kNumberBits = 9;
  static constexpr unsigned kRunBits = 2 * kNumberBits;
  static constexpr unsigned kDelayBits = 4;
  static constexpr unsigned kReads = 5;
  static constexpr unsigned kWrites = 2;
  static_assert(isa::kMaxPredicates + isa::kMaxRegisterRows <= 1U << kNumberBits);

  struct Slot {
    model::Offer offer;
    bool offered = false;
    bool admitted = false;  ///< It has yet to make its first offer.
    Cycle issued_in = kNever;
    Cycle drained_at = kNever;
    uint64_t pending = 0;                                                           ///< Entries of its scoreboard.
    std::vector<std::pair<const model::InstructionTiming*, uint64_t>> unannounced;  ///< With the entries of each.
  };

  /// A write-back, or with no entries the end of a wait.
  struct Signal {
    Cycle due = 0;
    unsigned warp = 0;
    uint64_t entries = 0;

    bool operator>(const Signal& other) const { return due > other.due; }
  };

  static std::array<unsigned, model::kPipeKinds + 1> first_pipes(const Config& config) {
    const model::PipeLayout layout = model::lay_out_pipes(config);
    std::array<unsigned, model::kPipeKinds + 1> first{};
    for (unsigned kind = 0; kind < model::kPipeKinds; ++kind) first[kind + 1] = first[kind] + layout[kind].pipes;
    return first;
  }

  // ---- Inputs.

  void admit(model::Admission& admission) {
    scheduler_.admit(admission);
    admit_.set(admission.warp, 1);
    slots_[admission.warp].admitted = driven_ = true;
  }

  void offer(model::Offer& offer) {
    scheduler_.offer(offer);
    Slot& slot = slots_[offer.warp];
    slot.offer = offer;
    slot.offered = true;
    if (std::exchange(slot.admitted, false)) {
      first_resource_.set(model::index_of(offer.instruction->resource));
      first_interval_.set(offer.instruction->interval);
      first_keep_.set(keep_of(*offer.instruction));
      for (unsigned i = 0; i < kWrites; ++i) first_writes_.set(i, encoded(offer.instruction->writes[i]));
    }
    if (offer.earliest != kNever && (slot.issued_in != offer.now || delay_of(offer) == 0))
      signals_.push({offer.earliest - 1, offer.warp});
  }

  void write_back(model::WriteBack& result) {
    scheduler_.write_back(result);
    auto& unannounced = slots_[result.warp].unannounced;
    const auto is_it = [&](const auto& each) { return each.first == result.instruction; };
    const auto found = std::ranges::find_if(unannounced, is_it);
    if (found == unannounced.end()) return;
    signals_.push({result.at - 1, result.warp, found->second});
    unannounced.erase(found);
  }

  void credit(model::QueueCredit& credit) {
    scheduler_.credit(credit);
    credits_.set(credit.warp % count_, credits_.get(credit.warp % count_) + 1);
    driven_ = true;
  }

  void pause(model::Pause& pause) {
    scheduler_.pause(pause);
    pauses_.set(pause.scheduler, std::max(pauses_.get(pause.scheduler), pause.until - pause.now - 1));
    driven_ = true;
  }

  [[nodiscard]] static uint64_t encoded(model::EntryRun run) {
    return run.count == 0 ? 0 : uint64_t{run.first + run.count - 1U} << kNumberBits | run.first;
  }
  [[nodiscard]] static unsigned delay_of(const model::Offer& offer) {
    return offer.earliest - offer.now < 1U << kDelayBits ? static_cast<unsigned>(offer.earliest - offer.now) : 0;
  }
  /// The cycles after its own for which an instruction keeps its scheduler.
  [[nodiscard]] unsigned keep_of(const model::InstructionTiming& timing) const {
    if (timing.resource == model::Resource::kNone) return timing.interval - 1;
    return timing.resource == model::Resource::kMultiplier && timing.interval >= wide_interval_
               ? config_.wide_issue_cycles - 1
               : 0;
  }
  /// The runs of `writes` for an offer's instructions.
  [[nodiscard]] static std::array<model::EntryRun, kWrites> writes_of(const model::Offer& offer) {
    return {offer.instruction->writes[0], offer.pair ? offer.instruction[1].writes[0] : offer.instruction->writes[1]};
  }

  void drive_next(unsigned warp) {
    const model::Offer next = slots_[warp].offered ? slots_[warp].offer : residents_->upcoming(warp);
    const unsigned number = warp % count_;
    const unsigned count = next.instruction == nullptr ? 0 : next.pair ? 2 : 1;
    next_count_.set(number, count);
    next_delay_.set(number, delay_of(next));
    busy_until_ = std::max(busy_until_, next.now + std::max(delay_of(next), 2U));
    for (unsigned i = 0; i < kWrites; ++i)
      next_writes_.set(number * kWrites + i, count != 0 ? encoded(writes_of(next)[i]) : 0);
    for (unsigned i = 0; i < count; ++i) {
      const model::InstructionTiming& timing = next.instruction[i];
      const unsigned place = number * width_ + i;
      next_resource_.set(place, model::index_of(timing.resource));
      next_interval_.set(place, timing.interval);
      next_keep_.set(place, keep_of(timing));
      for (unsigned j = 0; j < kReads; ++j) next_reads_.set(place * kReads + j, encoded(timing.reads[j]));
    }
  }

  void begin_cycle(Cycle /*now*/) override {}

  Cycle end_cycle(Cycle now) override {
    for (const model::Issue& issue : issued_) {
      if (issue.count != 0) drive_next(issue.warp);
    }
    issued_.clear();
    for (; !signals_.empty() && signals_.top().due <= now; signals_.pop()) {
      const Signal& signal = signals_.top();
      if (signal.entries == 0) wake_.set(signal.warp, 1);
      write_back_.set(signal.warp, write_back_.get(signal.warp) | signal.entries);
      slots_[signal.warp].pending &= ~signal.entries;
      driven_ = true;
    }
    if (driven_ || !twin_.idle()) twin_.clock(now);
    if (std::exchange(driven_, false)) {
      for (const Port* valid : {&admit_, &wake_, &write_back_, &credits_, &pauses_}) valid->clear();
    }
    if (!twin_.idle() || issue_count_.any() || retired_.any()) return now + 1;
    return signals_.empty() ? kNever : signals_.top().due;
  }

  // ---- Outputs.

  /// The RTL numbers all of an SM's pipes in one series.
  [[nodiscard]] unsigned first_pipe_for(const model::InstructionTiming& timing) const {
    const unsigned kind = model::index_of(model::pipe_kind(timing.resource));
    return kind < model::kPipeKinds ? first_pipes_[kind] : 0;
  }
  [[nodiscard]] unsigned issued_warp(unsigned number) const {
    return static_cast<unsigned>(issue_slot_.get(number)) * count_ + number;
  }

  [[nodiscard]] std::string about(unsigned warp) const {
    if (warp >= warps_ || !slots_[warp].offered) return fmt::format("warp slot {}, which has nothing on offer", warp);
    const model::InstructionTiming* instruction = slots_[warp].offer.instruction;
    if (residents_ == nullptr) return fmt::format("warp slot {}", warp);
    const isa::Warp& state = *residents_->warp_in(warp);
    if (instruction == nullptr)
      return fmt::format("{}, warp {}, which has exited", state.block().name(), state.index());
    return fmt::format("{} (warp slot {})", describe(state, instruction->pc), warp);
  }

  /// Leaves the model's issues in `issued_`.
  void compare(Cycle now) {
    twin_.expect(now, first_, scheduler_.first_scheduler(), [] { return ""; });
    if (scheduler_.next_cycle() <= now)
      scheduler_.tick(now, [&](const model::Issue& issue) { issued_.push_back(issue); });
    twin_.expect_idle(now, issued_.empty() && now >= busy_until_ && scheduler_.is_idle(now), [] { return ""; });

    uint64_t issuing = 0;
    bool retiring = retired_.any();
    for (const model::Issue& issue : issued_) {
      retiring = retiring || issue.count == 0;
      if (issue.count == 0) continue;
      const unsigned number = issue.warp % count_;
      const auto context = [&] { return "the model issues " + about(issue.warp); };
      issuing |= model::bit(number);
      twin_.expect(now, issue_count_, number, issue.count, context);
      twin_.expect(now, issue_slot_, number, issue.warp / count_, context);
      for (unsigned i = 0; i < issue.count; ++i) {
        const unsigned pipe = first_pipe_for(slots_[issue.warp].offer.instruction[i]) + issue.pipes[i];
        twin_.expect(now, issue_pipe_, number * width_ + i, pipe, context);
      }
    }
    for (const unsigned number : model::Members(model::low_bits(count_) & ~issuing)) {
      twin_.expect(now, issue_count_, number, 0, [&] { return "the RTL issues " + about(issued_warp(number)); });
    }
    for (unsigned warp = 0; retiring && warp < warps_; ++warp) {
      const auto retires = [&](const model::Issue& issue) { return issue.warp == warp && issue.count == 0; };
      twin_.expect(now, retired_, warp, std::ranges::any_of(issued_, retires), [&] { return about(warp); });
    }
  }

  void read_issues(Cycle now) {
    if (!twin_.lockstep()) follow_rtl(now);
    for (const model::Issue& issue : issued_) {
      if (issue.count != 0) note_issue(now, issue);
      slots_[issue.warp].offered = false;
      twin_.statistics().transactions += issue.count;
    }
  }

  /// Notes the entries that its results take, and for how long it keeps its pipes.
  void note_issue(Cycle now, const model::Issue& issue) {
    Slot& slot = slots_[issue.warp];
    slot.issued_in = now;
    unsigned write = issue.warp % count_ * kWrites;
    for (const model::InstructionTiming& timing : std::span(slot.offer.instruction, issue.count)) {
      uint64_t entries = 0;
      for (unsigned i = 0; i < timing.results; ++i) entries |= take_entry(now, issue.warp, write + i);
      if (entries != 0) slot.unannounced.emplace_back(&timing, entries);
      ++write;
      if (model::index_of(model::pipe_kind(timing.resource)) >= model::kPipeKinds) continue;
      const unsigned passes = timing.resource == model::Resource::kMultiplier ? config_.multiply_passes : 1;
      busy_until_ = std::max(busy_until_, now + Cycle{timing.interval} * passes);
    }
  }

  /// A warp's first write takes its lowest free entry, and the second the highest.
  uint64_t take_entry(Cycle now, unsigned warp, unsigned write) {
    const uint64_t free = ~slots_[warp].pending & model::low_bits(config_.pending_results);
    if (twin_.lockstep()) {
      const unsigned entry = write % kWrites == 0 ? model::lowest(free) : std::bit_width(free) - 1;
      twin_.expect(now, issue_entry_, write, entry, [&] { return about(warp); });
    }
    const uint64_t entry = model::bit(static_cast<unsigned>(issue_entry_.get(write)));
    if ((entry & free) == 0) twin_.violation(now, issue_entry_.label(write) + ": the entry is not free", about(warp));
    slots_[warp].pending |= entry;
    return entry;
  }

  /// Puts the RTL's choices in `issued_`. The model goes along with them, to say why each warp had stalled.
  void follow_rtl(Cycle now) {
    const bool retiring = retired_.any();
    if (!retiring && !issue_count_.any() && scheduler_.next_cycle() > now) return;
    if (scheduler_.next_cycle() <= now) {
      scheduler_.watch(now, [&](const model::Issue& drained) { slots_[drained.warp].drained_at = now; });
    }
    for (unsigned warp = 0; retiring && warp < warps_; ++warp) {
      if (retired_.get(warp) != 0) follow_retirement(now, warp);
    }
    for (unsigned turn = 0; turn < count_; ++turn) {
      const auto number = static_cast<unsigned>((first_.get() + turn) % count_);
      if (issue_count_.get(number) != 0) follow_issue(now, number);
    }
  }

  void follow_retirement(Cycle now, unsigned warp) {
    const Cycle drained_at = std::exchange(slots_[warp].drained_at, kNever);
    if (drained_at == kNever) twin_.violation(now, retired_.label(warp) + ": the warp has not finished", about(warp));
    issued_.push_back({.now = now,
                       .warp = static_cast<uint16_t>(warp),
                       .operand_stall = model::Stall::kDrain,
                       .ready_at = drained_at});
  }

  void follow_issue(Cycle now, unsigned number) {
    const unsigned warp = issued_warp(number);
    model::Issue issue{
        .now = now, .warp = static_cast<uint16_t>(warp), .count = static_cast<uint8_t>(issue_count_.get(number))};
    const char* broken = "it has nothing on offer";
    if (warp < warps_ && slots_[warp].offered && slots_[warp].offer.instruction != nullptr) {
      const model::Offer& offer = slots_[warp].offer;
      for (unsigned i = 0; i < (offer.pair ? 2 : 1) && i < issue.count; ++i) {
        issue.pipes[i] =
            static_cast<uint16_t>(issue_pipe_.get(number * width_ + i) - first_pipe_for(offer.instruction[i]));
      }
      broken = scheduler_.follow(issue, now);
    }
    if (broken != nullptr) {
      twin_.violation(now, fmt::format("{}: the warp issued, but {}", issue_slot_.label(number), broken), about(warp));
    }
    issued_.push_back(issue);
  }

  const model::Residents* residents_;
  const unsigned warps_ = config_.max_threads / 32;
  const unsigned count_ = config_.schedulers;
  const unsigned width_ = config_.issue_width;
  const unsigned wide_interval_ = model::wide_multiply_interval(config_);
  const std::array<unsigned, model::kPipeKinds + 1> first_pipes_ = first_pipes(config_);

  Twin twin_;
  const Port admit_ = twin_.input("admit_i", 1, warps_);
  const Port first_resource_ = twin_.input("first_resource_i", 4);
  const Port first_interval_ = twin_.input("first_interval_i", 16);
  const Port first_keep_ = twin_.input("first_keep_i", 3);
  const Port first_writes_ = twin_.input("first_writes_i", kRunBits, kWrites);
  const Port wake_ = twin_.input("wake_i", 1, warps_);
  const Port write_back_ = twin_.input("write_back_i", config_.pending_results, warps_);
  const Port next_count_ = twin_.input("next_count_i", 2, count_);
  const Port next_delay_ = twin_.input("next_delay_i", kDelayBits, count_);
  const Port next_resource_ = twin_.input("next_resource_i", 4, count_* width_);
  const Port next_interval_ = twin_.input("next_interval_i", 16, count_* width_);
  const Port next_keep_ = twin_.input("next_keep_i", 3, count_* width_);
  const Port next_writes_ = twin_.input("next_writes_i", kRunBits, count_* kWrites);
  const Port next_reads_ = twin_.input("next_reads_i", kRunBits, count_* width_* kReads);
  const Port credits_ = twin_.input("queue_credits_i", value_bits(config_.lsu_queue), count_);
  const Port pauses_ = twin_.input("pause_i", model::lowest(model::Pause::kLongest), count_);
  const Port retired_ = twin_.output("retired_o", 1, warps_);
  const Port issue_count_ = twin_.output("issue_count_o", 2, count_);
  const Port issue_slot_ = twin_.output("issue_slot_o", index_bits(model::divide_up(warps_, count_)), count_);
  const Port issue_pipe_ = twin_.output("issue_pipe_o", index_bits(first_pipes_.back()), count_* width_);
  const Port issue_entry_ = twin_.output("issue_entry_o", index_bits(config_.pending_results), count_* kWrites);
  const Port first_ = twin_.output("first_scheduler_o", index_bits(count_));

  std::vector<Slot> slots_ = std::vector<Slot>(warps_);
  std::priority_queue<Signal, std::vector<Signal>, std::greater<>> signals_;
  std::vector<model::Issue> issued_;  ///< In this cycle.
  Cycle busy_until_ = 0;              ///< When the timers have run out, and the last offer has reached its slot.
  bool driven_ = false;               ///< An input is valid in this cycle.
};

}  // namespace

Unit warp_scheduler_unit() {
  return {.name = "warp_scheduler",
          .variants = scheduler_variants,
          .verilator_options = {"--unroll-stmts", "1", "--expand-limit", "4"}};
}

std::unique_ptr<model::SchedulerUnit> make_warp_scheduler_twin(const char* name, const model::Site& site,
                                                               TwinKind& kind) {
  return std::make_unique<SchedulerTwin>(name, site, kind);
}

}  // namespace heddle::testbench
