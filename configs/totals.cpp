#include "configs/totals.h"

#include <cmath>

#include "configs/derived.h"
#include "configs/rule_book.h"

namespace heddle {
namespace {

constexpr uint32_t kPortCycles = 2;         // One in the cluster's request port, and one in its response port.
constexpr uint32_t kLeastAccessCycles = 2;  // To a DRAM bank's queue, and back.

uint32_t whole(double number) { return static_cast<uint32_t>(std::max(0L, std::lround(number))); }
/// The most of a stage that fits, when the total may be off by its rounding.
uint32_t whole_within(double number) { return static_cast<uint32_t>(std::max(0.0, std::floor(number))); }
double hundredths(double number) { return std::floor(std::max(number, 0.0) * 100) / 100; }

/// These sums are in shader cycles. Between unequal clocks, a packet waits half a cycle on average each way.
double l2_sum(const Config& c, uint32_t slice_latency) {
  const double crossing = c.clock_mhz == c.l2_clock_mhz ? 0 : (1 + l2_period(c)) / 2;
  return c.l1_latency + crossing + (2 * c.link_latency + kPortCycles + slice_latency) * l2_period(c);
}
double dram_sum(const Config& c, double access_ns) {
  const double access = std::max(access_ns * c.clock_mhz / 1000, kLeastAccessCycles * l2_period(c));
  return l2_sum(c, c.l2_slice_latency) + c.dram_row_miss_ns * c.clock_mhz / 1000 + access;
}

class Totals {
 public:
  Totals(ResolvedConfig& resolved, const Settled& before) : c_(resolved.config), rules_(resolved), before_(before) {}

  void settle_clocks() {
    constexpr uint32_t kWidestRatio = 32;
    if (c_.l2_clock_mhz == 0) {
      c_.l2_clock_mhz = c_.clock_mhz;
      rules_.origin(&c_.l2_clock_mhz).provenance = "estimated as the shader clock";
    }
    rules_.at_most(c_.l2_clock_mhz, kWidestRatio * c_.clock_mhz, {&c_.clock_mhz}, "32 times gpu.clock_mhz");
    rules_.at_least(c_.l2_clock_mhz, (c_.clock_mhz + kWidestRatio - 1) / kWidestRatio, {&c_.clock_mhz},
                    "a 32nd of gpu.clock_mhz");
  }

  void settle_l2() {
    if (is_set(c_.l2_latency)) return meet_l2();
    const double sum = l2_sum(c_, c_.l2_slice_latency);
    if (c_.l2_latency != 0 && sum == l2_sum(before_.config, before_.config.l2_slice_latency)) return;
    rules_.follow(
        c_.l2_latency, whole(sum),
        rules_.latest({&c_.l2_slice_latency, &c_.link_latency, &c_.l1_latency, &c_.l2_clock_mhz, &c_.clock_mhz}));
  }

  void settle_dram(bool raise) {
    if (is_set(c_.dram_latency)) {
      if (raise && dram_excess() > 0) {
        rules_.adjust(c_.dram_latency, whole(dram_sum(c_, 0)), &c_.dram_latency, "cannot be less than its stages");
      }
      return meet_dram();
    }
    const double sum = dram_sum(c_, c_.dram_access_ns);
    if (c_.dram_latency != 0 && sum == dram_sum(before_.config, before_.config.dram_access_ns)) return;
    rules_.follow(
        c_.dram_latency, whole(sum),
        rules_.latest({&c_.dram_access_ns, &c_.dram_row_miss_ns, &c_.l2_latency, &c_.l2_clock_mhz, &c_.clock_mhz}));
  }

  void settle_sm() {
    const Config& old = before_.config;
    if (!is_set(c_.constant_miss_latency)) {
      rules_.follow(c_.constant_miss_latency, c_.constant_latency + (old.constant_miss_latency - old.constant_latency),
                    &c_.constant_latency);
    }
    rules_.at_most(c_.constant_latency, c_.constant_miss_latency, {&c_.constant_miss_latency},
                   "sm.constant_cache.miss_latency");
    if (!is_set(c_.shared_latency) && c_.shared_pass_cycles != old.shared_pass_cycles) {
      const double added =
          static_cast<double>(conflict_free_cycles(c_)) * (1 - 1.0 * old.shared_pass_cycles / c_.shared_pass_cycles);
      rules_.follow(c_.shared_latency, std::max(whole(c_.shared_latency + added), 8U), &c_.shared_pass_cycles);
    }

    if (!is_set(c_.branch_latency)) {
      const double moved = 1.0 * c_.instruction_cache_latency - old.instruction_cache_latency;
      rules_.follow(c_.branch_latency, std::max(whole(c_.branch_latency + moved), 1U), &c_.instruction_cache_latency);
    }

    // A pipe that is made narrower stretches its latency. A latency that is made shorter than that cannot be met.
    stretch_for_staged_lanes();
    const uint32_t slow_users = c_.pooled_slow_pipes ? 1 : c_.schedulers;
    constexpr std::string_view kPipe = "a warp's time to enter the pipe, and 2 cycles";
    refuse_below(c_.sp_latency, least_pipe_latency(pipe_width(c_.sp_lanes, c_.schedulers)),
                 {&c_.sp_lanes, &c_.schedulers}, kPipe);
    refuse_below(c_.sfu_latency, least_pipe_latency(pipe_width(c_.sfu_lanes, slow_users)),
                 {&c_.sfu_lanes, &c_.schedulers, &c_.pooled_slow_pipes}, kPipe);
    refuse_below(c_.fp64_latency, least_pipe_latency(pipe_width(c_.fp64_lanes, slow_users)),
                 {&c_.fp64_lanes, &c_.schedulers, &c_.pooled_slow_pipes}, kPipe);
    refuse_below(c_.tensor_latency, least_pipe_latency(32), {&c_.schedulers}, kPipe);
    refuse_below(c_.half_latency, c_.sp_latency, {&c_.sp_latency}, "sm.sp_latency");
    if (c_.lsu_special_cycles == 0) {
      refuse_below(c_.special_register_latency, c_.sp_latency, {&c_.sp_latency, &c_.lsu_special_cycles},
                   "sm.sp_latency");
    }
    refuse_below(c_.shared_latency, conflict_free_cycles(c_) + 4, {&c_.shared_pass_cycles, &c_.bank_rule},
                 "its passes, and 4 cycles to the banks and back");
  }

 private:
  /// Since the totals last added up.
  bool is_set(const uint32_t& total) { return total != 0 && rules_.origin(&total).layer > before_.layer; }

  /// The lanes also convert, which takes the SFU's latency. One that was too short for them already is the user's
  /// choice.
  void stretch_for_staged_lanes() {
    if (!c_.staged || !before_.config.staged) return;
    const uint32_t least = staged_lanes_latency(c_);
    for (uint32_t* const latency : {&c_.sp_latency, &c_.sfu_latency}) {
      if (is_set(*latency) || *latency >= least || *latency < staged_lanes_latency(before_.config)) continue;
      rules_.adjust(*latency, least, rules_.latest({&c_.sp_lanes, &c_.int_lanes, &c_.schedulers}),
                    fmt::format("must cover a staged SM's stages, and a warp's time on {} lanes", staged_lanes(c_)));
    }
  }

  void refuse_below(const uint32_t& latency, uint32_t least, RuleBook::Causes causes, std::string_view rule) {
    if (!is_set(latency) || !rules_.outranks(&latency, rules_.latest(causes))) return;
    rules_.require(latency, latency >= least, fmt::format("must be at least {} ({})", least, rule));
  }

  /// A last stage that was set beside its total gives way to that.
  template <class Number>
  void size(Number& stage, Number value, const uint32_t& total) {
    if (rules_.outranks(&total, &stage)) return rules_.follow(stage, value, &total);
    rules_.adjust(
        stage, value, &total,
        fmt::format("has to meet {0} = {1}; with {0} = 0, that follows its stages", rules_.spec(&total).key, total));
  }

  /// By how much the shortest last stage still overshoots the total.
  [[nodiscard]] double l2_excess() const { return l2_sum(c_, 1) - (c_.l2_latency + 0.499); }
  [[nodiscard]] double dram_excess() const { return dram_sum(c_, 0) - (c_.dram_latency + 0.499); }

  void meet_l2() {
    constexpr uint32_t kLeastL1 = 8;
    if (!rules_.outranks(&c_.l2_latency, &c_.l2_slice_latency) &&
        whole(l2_sum(c_, c_.l2_slice_latency)) == c_.l2_latency)
      return;
    const std::string rule = fmt::format("has to fit in l2.latency = {}", c_.l2_latency);
    if (l2_excess() > 0 && rules_.outranks(&c_.l2_latency, &c_.link_latency)) {
      const uint32_t link = whole_within(c_.link_latency - l2_excess() / (2 * l2_period(c_)));
      rules_.adjust(c_.link_latency, std::max(link, 1U), &c_.l2_latency, rule);
    }
    if (l2_excess() > 0 && rules_.outranks(&c_.l2_latency, &c_.l1_latency)) {
      rules_.adjust(c_.l1_latency, std::max(whole_within(c_.l1_latency - l2_excess()), kLeastL1), &c_.l2_latency, rule);
    }
    rules_.require(c_.l2_latency, l2_excess() <= 0,
                   fmt::format("must be at least {} (sm.l1.latency, the crossbar both ways, and a cycle in the slice)",
                               whole(l2_sum(c_, 1))));
    size(c_.l2_slice_latency, std::max(whole((c_.l2_latency - l2_sum(c_, 0)) / l2_period(c_)), 1U), c_.l2_latency);
  }

  void meet_dram() {
    if (!rules_.outranks(&c_.dram_latency, &c_.dram_access_ns) &&
        whole(dram_sum(c_, c_.dram_access_ns)) == c_.dram_latency)
      return;
    const double cycle_ns = 1000.0 / c_.clock_mhz;
    const std::string rule = fmt::format("has to fit in dram.latency = {}", c_.dram_latency);
    if (dram_excess() > 0 && rules_.outranks(&c_.dram_latency, &c_.dram_row_miss_ns)) {
      rules_.adjust(c_.dram_row_miss_ns, hundredths(c_.dram_row_miss_ns - dram_excess() * cycle_ns), &c_.dram_latency,
                    rule);
    }
    if (dram_excess() > 0 && rules_.outranks(&c_.dram_latency, &c_.l2_latency)) {
      // L2's stages are whole cycles, so they can come to half of one more than its total.
      const double room = c_.dram_latency - (dram_sum(c_, 0) - l2_sum(c_, c_.l2_slice_latency)) - l2_period(c_) / 2;
      rules_.adjust(c_.l2_latency, std::max(whole_within(room), 1U), &c_.dram_latency, rule);
      meet_l2();
    }
    rules_.require(
        c_.dram_latency, dram_excess() <= 0,
        fmt::format("must be at least {} (l2.latency, dram.row_miss_ns, and two L2 cycles)", whole(dram_sum(c_, 0))));
    const double access_ns = (c_.dram_latency - l2_sum(c_, c_.l2_slice_latency)) * cycle_ns - c_.dram_row_miss_ns;
    size(c_.dram_access_ns, hundredths(access_ns), c_.dram_latency);
  }

  Config& c_;
  RuleBook rules_;
  const Settled& before_;
};

}  // namespace

void settle_totals(ResolvedConfig& resolved, const Settled& before, bool raise_dram_latency) {
  Totals totals(resolved, before);
  totals.settle_clocks();
  totals.settle_l2();
  totals.settle_dram(raise_dram_latency);
  totals.settle_sm();
}

}  // namespace heddle
