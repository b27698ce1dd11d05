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
  parameters.emplace_back("WideHold", model::wide_multiply_hold(config));
  parameters.emplace_back("WideIssueCycles", config.wide_issue_cycles);
  parameters.emplace_back("PooledSlowPipes", config.pooled_slow_pipes);
  return {parameters};
}

/// The model hears of an offer or a write-back as soon as its cycle is known. The RTL hears in the cycle before that.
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
    if (!issued_.empty()) issues.send({now, issued_});
    return scheduler_.next_cycle();
  }

  void reset() override {
    SchedulerModel::reset();
    twin_.reset();
    held_ = {};
    slots_.assign(warps_, {});
    driven_ = false;
  }

 private:
  static constexpr unsigned kEntries = 512;
  static constexpr unsigned kEntryBits = 9;
  static constexpr unsigned kRunBits = kEntryBits + 4;
  static constexpr unsigned kReads = 5;
  static constexpr unsigned kWrites = 2;
  static_assert(isa::kMaxPredicates + isa::kMaxRegisterRows <= kEntries);

  struct Slot {
    model::Offer offer;
    bool offered = false;
    Cycle drained_at = kNever;
  };

  /// An offer if it has no `writes`. Those are copied, as the kernel's code may be gone by then.
  struct Held {
    Cycle due = 0;
    unsigned warp = 0;
    std::array<model::EntryRun, kWrites> writes{};

    [[nodiscard]] bool is_offer() const { return writes[0].count == 0 && writes[1].count == 0; }
    bool operator>(const Held& other) const { return due > other.due; }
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
    driven_ = true;
  }

  void offer(model::Offer& offer) {
    scheduler_.offer(offer);
    if (offer.earliest == kNever) return;
    slots_[offer.warp] = {offer, true};
    held_.push({offer.earliest - 1, offer.warp});
  }

  void write_back(model::WriteBack& result) {
    scheduler_.write_back(result);
    const Held held{result.at - 1, result.warp, result.instruction->writes};
    if (!held.is_offer()) held_.push(held);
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

  void drive_offer(const model::Offer& offer) {
    const auto encoded = [](model::EntryRun run) { return uint64_t{run.count} << kEntryBits | run.first; };
    const unsigned count = offer.instruction == nullptr ? 0 : offer.pair ? 2 : 1;
    offer_valid_.set(offer.warp, 1);
    offer_count_.set(offer.warp, count);
    for (unsigned i = 0; i < count; ++i) {
      const model::InstructionTiming& timing = offer.instruction[i];
      const unsigned place = offer.warp * width_ + i;
      offer_resource_.set(place, model::index_of(timing.resource));
      offer_hold_.set(place, timing.hold);
      for (unsigned j = 0; j < kWrites; ++j) offer_writes_.set(place * kWrites + j, encoded(timing.writes[j]));
      for (unsigned j = 0; j < kReads; ++j) offer_reads_.set(place * kReads + j, encoded(timing.reads[j]));
    }
  }

  void drive_write_back(const Held& result) {
    uint32_t* const entries = write_back_entries_.words() + size_t{result.warp} * (kEntries / 32);
    if (write_back_valid_.get(result.warp) == 0) std::fill_n(entries, kEntries / 32, 0);
    write_back_valid_.set(result.warp, 1);
    for (const model::EntryRun run : result.writes) {
      for (unsigned entry = run.first; entry < run.first + run.count; ++entry) entries[entry / 32] |= 1U << entry % 32;
    }
  }

  void begin_cycle(Cycle /*now*/) override {}

  Cycle end_cycle(Cycle now) override {
    for (; !held_.empty() && held_.top().due <= now; held_.pop()) {
      const Held& held = held_.top();
      held.is_offer() ? drive_offer(slots_[held.warp].offer) : drive_write_back(held);
      driven_ = true;
    }
    if (driven_ || !twin_.idle()) twin_.clock(now);
    if (std::exchange(driven_, false)) {
      for (const Port* valid : {&admit_, &offer_valid_, &write_back_valid_, &credits_, &pauses_}) valid->clear();
    }
    if (!twin_.idle() || issue_count_.any() || retired_.any()) return now + 1;
    return held_.empty() ? kNever : held_.top().due;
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
    issued_.clear();
    if (scheduler_.next_cycle() <= now) std::ranges::copy(scheduler_.tick(now), std::back_inserter(issued_));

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
      slots_[issue.warp].offered = false;
      twin_.statistics().transactions += issue.count;
    }
  }

  /// Puts the RTL's choices in `issued_`. The model goes along with them, to say why each warp had stalled.
  void follow_rtl(Cycle now) {
    issued_.clear();
    const bool retiring = retired_.any();
    if (!retiring && !issue_count_.any() && scheduler_.next_cycle() > now) return;
    if (scheduler_.next_cycle() <= now) {
      for (const model::Issue& drained : scheduler_.watch(now)) slots_[drained.warp].drained_at = now;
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
    issued_.push_back(
        {.warp = static_cast<uint16_t>(warp), .operand_stall = model::Stall::kDrain, .ready_at = drained_at});
  }

  void follow_issue(Cycle now, unsigned number) {
    const unsigned warp = issued_warp(number);
    model::Issue issue{.warp = static_cast<uint16_t>(warp), .count = static_cast<uint8_t>(issue_count_.get(number))};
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
  const std::array<unsigned, model::kPipeKinds + 1> first_pipes_ = first_pipes(config_);

  Twin twin_;
  const Port admit_ = twin_.input("admit_i", 1, warps_);
  const Port offer_valid_ = twin_.input("offer_valid_i", 1, warps_);
  const Port offer_count_ = twin_.input("offer_count_i", 2, warps_);
  const Port offer_resource_ = twin_.input("offer_resource_i", 4, warps_* width_);
  const Port offer_hold_ = twin_.input("offer_hold_i", 16, warps_* width_);
  const Port offer_writes_ = twin_.input("offer_writes_i", kRunBits, warps_* width_* kWrites);
  const Port offer_reads_ = twin_.input("offer_reads_i", kRunBits, warps_* width_* kReads);
  const Port write_back_valid_ = twin_.input("write_back_valid_i", 1, warps_);
  const Port write_back_entries_ = twin_.input("write_back_entries_i", 1, warps_* kEntries);
  const Port credits_ = twin_.input("queue_credits_i", value_bits(config_.lsu_queue), count_);
  const Port pauses_ = twin_.input("pause_i", model::lowest(model::Pause::kLongest), count_);
  const Port retired_ = twin_.output("retired_o", 1, warps_);
  const Port issue_count_ = twin_.output("issue_count_o", 2, count_);
  const Port issue_slot_ = twin_.output("issue_slot_o", index_bits(model::divide_up(warps_, count_)), count_);
  const Port issue_pipe_ = twin_.output("issue_pipe_o", index_bits(first_pipes_.back()), count_* width_);
  const Port first_ = twin_.output("first_scheduler_o", index_bits(count_));

  std::vector<Slot> slots_ = std::vector<Slot>(warps_);
  std::priority_queue<Held, std::vector<Held>, std::greater<>> held_;
  std::vector<model::Issue> issued_;
  bool driven_ = false;  ///< An input is valid in this cycle.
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
