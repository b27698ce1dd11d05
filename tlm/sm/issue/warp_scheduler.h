// An SM's warp schedulers, their scoreboard, and their view of which pipes are free.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "configs/config.h"
#include "tlm/core/bits.h"
#include "tlm/core/branchless.h"
#include "tlm/core/cycle.h"
#include "tlm/core/hot_vector.h"
#include "tlm/core/site.h"
#include "tlm/sm/issue/issue_policy.h"
#include "tlm/sm/issue/scoreboard.h"
#include "tlm/sm/messages.h"

namespace heddle::model {

[[nodiscard]] Named<IssuePolicy> make_issue_policy(const Site& site);

/// The interval from which a multiply is wide: it passes through its SP pipe more than once.
inline unsigned wide_multiply_interval(const Config& config) {
  return 2 * lay_out_pipes(config)[index_of(Resource::kSp)].interval();
}

/// Timing contract. What issues in a cycle depends only on what was said in earlier cycles. A scheduler issues at most
/// once in sm.issue_interval cycles, taking by its policy one of the warps whose offer stands, whose instruction reads
/// and writes no pending entry and keeps within sm.pending_results, and whose resource is free. The offer's second
/// instruction goes too if it then meets the same conditions. An instruction takes the lowest free pipe of its
/// scheduler's own, else its shared one, for `interval` cycles; a multiply keeps that pipe's multiplier
/// sm.multiply_passes times as long. One that needs no resource keeps its scheduler for `interval` cycles, which are at
/// most 8, and a wide multiply for sm.wide_issue_cycles. Schedulers choose at the same time, and each may want one
/// shared pipe. That goes to the first of those that want it, counting from after the last that took one; the others'
/// instructions stay. A scheduler that is paused issues nothing.
class WarpScheduler {
 public:
  explicit WarpScheduler(const Site& site);

  void admit(const Admission& admission);
  void offer(const Offer& offer);
  void write_back(const WriteBack& result);
  void credit(const QueueCredit& credit);
  void pause(const Pause& pause);
  void note_load(const L1Event& event) {
    if (hears_loads_) tell_of_load(event);
  }

  /// No tick before this cycle would do anything; none after it may come first.
  [[nodiscard]] Cycle next_cycle() const {
    return filled_ != 0 ? present_ + lowest(std::rotr(filled_, static_cast<int>(present_ % kWheelCycles))) : kNever;
  }
  /// The same as next_cycle() == now.
  [[nodiscard]] bool is_due(Cycle now) const { return (filled_ >> now % kWheelCycles & 1U) != 0; }
  /// Calls `take` with an Issue for each warp that has ended, then with those of the schedulers as they choose.
  template <class Take>
  void tick(Cycle now, Take take);
  /// No warp is ready, and every scheduler could issue.
  [[nodiscard]] bool is_idle(Cycle now) const;
  /// The scheduler that has the first claim on a shared pipe in the next tick.
  [[nodiscard]] unsigned first_scheduler() const { return first_; }

  // For when something else chooses, and the model only keeps the statistics. These take the place of tick().
  /// Issues nothing: `take` gets only the exited warps whose last result has now been written.
  template <class Take>
  void watch(Cycle now, Take take) {
    wake_warps(now, take);
  }
  /// Takes an issue's warp, count and pipes, and fills in the rest. Returns which rule it breaks, or null.
  [[nodiscard]] const char* follow(Issue& issue, Cycle now);

 private:
  static constexpr unsigned kWheelCycles = 64;

  /// When one scheduler can next use a resource, and for how long it could not so far.
  class Availability {
   public:
    [[nodiscard]] Cycle at() const { return at_; }
    /// kNever while no warp wants it.
    [[nodiscard]] Cycle wanted_at() const { return at_ | ones_if(wanting == 0); }
    [[nodiscard]] Cycle blocked_before(Cycle cycle) const { return blocked_ - (later(cycle, at_) - cycle); }
    /// The same while it is free.
    [[nodiscard]] Cycle blocked() const { return blocked_; }
    /// From the cycle after `now`, which `at` is no earlier than.
    void set(Cycle now, Cycle at) {
      blocked_ += at - std::max(at_, now + 1);
      at_ = at;
    }
    /// The same for a resource that is free in `now`.
    void take(Cycle now, Cycle at) {
      blocked_ += at - (now + 1);
      at_ = at;
    }

    WarpMask wanting = 0;  ///< Of the ready warps.

   private:
    Cycle at_ = 0;
    Cycle blocked_ = 0;  ///< Up to `at_`. It wraps round while that is kNever.
  };

  /// Why a write-back may matter to an offer.
  enum class Awaits : uint8_t {
    kNothing,
    kAnnouncement,
    kRoom,  ///< It is on the wheel for an entry of the scoreboard, and another may end sooner.
  };

  struct Scheduler;
  struct alignas(64) WarpState {
    Scheduler* owner = nullptr;
    const InstructionTiming* next = nullptr;  ///< On offer; null once the warp has exited.
    Availability* resource = nullptr;         ///< That it needs.
    WarpMask itself = 0;
    Cycle ready_at = 0;  ///< The offer's earliest cycle while it awaits an announcement.
    Cycle blocked_before_ready = 0;
    Cycle paused_before_ready = 0;
    uint16_t warp = 0;
    uint8_t scheduler = 0;
    uint8_t index = 0;
    Stall operand_stall = Stall::kWait;
    bool pair = false;
    Awaits awaits = Awaits::kNothing;
    uint8_t results = 0;  ///< At least as many as are pending.
  };

  struct alignas(64) Scheduler {
    Cycle next_issue = 0;
    WarpMask ready = 0;
    Named<IssuePolicy> policy;
    std::array<Availability, kResources> resources{};
    Availability collectors{};
    unsigned places = 0;  ///< That are free in the load/store queue.
    IssueState state{};
    Cycle admitted_at = 0;
    WarpMask youngest_block = 0;  ///< The warps that were admitted then.
  };

  struct Pipe {
    Cycle free_at = 0;
    Cycle multiplier_free_at = 0;
    Cycle taken_in = kNever;  ///< These two are of a shared pipe.
    bool could_multiply = false;
  };

  void write_back_awaited(const WriteBack& result);
  void check_operands(WarpState& state, Cycle now);
  void check_many_operands(WarpState& state, Cycle now);
  /// The same for an offer that may find the scoreboard full.
  void check_room(WarpState& state, Scoreboard::Readiness operands, Cycle now);
  void await(WarpState& state, Scoreboard::Readiness operands, Cycle now);
  void remind(unsigned warp, Cycle at, Cycle now);
  /// At kNever, it does not.
  void look_again(unsigned number, Cycle at, Cycle now);
  /// Returns the schedulers that are due.
  template <class Take>
  uint32_t wake_warps(Cycle now, Take take);
  void tell_of_load(const L1Event& event);
  Issue retire(const WarpState& state, Cycle now);
  /// A policy has chosen no warp, or one that it may not.
  void decline(unsigned number, unsigned choice, WarpMask candidates, Cycle now);
  /// Null if none can issue.
  WarpState* choose(Scheduler& scheduler, unsigned number, Cycle now);
  Issue issue(Scheduler& scheduler, unsigned number, WarpState& state, Cycle now);
  /// Returns its pipe, if it goes.
  std::optional<uint16_t> issue_second(WarpState& state, unsigned first_pipe, Cycle now);
  /// Whether a scheduler found this resource free in a shared pipe that another has just taken.
  [[nodiscard]] bool is_beaten(unsigned number, Resource resource, Cycle now) const;
  void reserve(WarpState& state, const InstructionTiming& timing) {
    scoreboard_.reserve(state.warp, timing);
    state.results += timing.results;
  }
  static void note_stalls(Issue& issue, const WarpState& state);
  uint16_t take_resource(Scheduler& scheduler, unsigned number, const InstructionTiming& timing, Cycle now);
  /// Within its kind, which the scheduler must have one free of.
  [[nodiscard]] unsigned first_free_pipe(unsigned number, Resource resource, Cycle now) const;
  uint16_t take_one_of_several_pipes(unsigned number, const InstructionTiming& timing, Cycle now);
  [[nodiscard]] unsigned multiplier_interval(const InstructionTiming& timing) const {
    return timing.interval * (timing.resource == Resource::kMultiplier ? multiply_passes_ : 1);
  }
  void occupy_pipe(Pipe& pipe, const InstructionTiming& timing, Cycle now) const;
  void update_availability(unsigned number, Resource kind, Cycle now);

  struct Reminder {
    size_t place = 0;
    uint64_t warp = 0;
  };
  /// Enters the one before. The host's loads would wait for a store whose address has only just been worked out.
  void post_reminder(Reminder next) {
    due_warps_[unposted_.place] |= unposted_.warp;
    unposted_ = next;
  }

  // A timing wheel of the coming cycles, which lie from `present_` on.
  Cycle present_ = 0;
  uint64_t filled_ = 0;
  Reminder unposted_;
  std::array<uint16_t, kWheelCycles> due_schedulers_{};
  HotVector<uint64_t> due_warps_;  ///< For each 64 warp slots, by cycle.

  Cycle active_at_ = 0;       ///< When an instruction last issued, or was on its way to being ready.
  Cycle shared_in_ = kNever;  ///< The last cycle in which a shared pipe was taken.
  unsigned most_results_;
  unsigned slots_;
  unsigned count_;
  unsigned first_ = 0;  ///< The scheduler that has the first claim.
  unsigned issue_interval_;
  unsigned multiply_passes_;
  unsigned wide_interval_;
  unsigned wide_issue_cycles_;
  unsigned private_kinds_ = 0;  ///< A bit for each kind of which every scheduler has just one pipe, its own.
  bool hears_loads_ = true;     ///< Whether any policy does.
  HotVector<WarpState> warps_;
  HotVector<Scheduler> schedulers_;
  Scoreboard scoreboard_;
  std::vector<Cycle> offered_for_;  ///< By warp: the earliest cycle of an offer that awaits room.
  PipeLayout layout_;
  std::array<std::vector<Pipe>, kPipeKinds> pipes_;
};

}  // namespace heddle::model

#include "tlm/sm/issue/warp_scheduler_issue.h"  // IWYU pragma: export
