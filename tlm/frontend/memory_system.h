// Everything behind the SMs' links: the crossbar, L2, DRAM and the host link, run by one process.
#pragma once

#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "tlm/core/alarm.h"
#include "tlm/core/clocked.h"
#include "tlm/dram/dram_unit.h"
#include "tlm/dram/host_link.h"
#include "tlm/frontend/copy_traffic.h"
#include "tlm/interconnect/crossbar.h"
#include "tlm/l2/l2_unit.h"

namespace heddle::model {

/// A launch starts, or the last one has ended.
struct Occupation {
  bool busy = false;
  bool flushes = false;  ///< L2 is emptied, at no cost.
};

/// It counts the cycles of l2.clock_mhz. Like an SM, it runs a quantum at a time, since all that reaches it has a
/// link's latency. With a channel that keeps step with SystemC, it runs a cycle at a time.
class MemorySystem : public sc_core::sc_module {
 public:
  InSocket<Packet> from_sms{"from_sms"};
  OutSocket<isa::Fault> faults{"faults"};

  using News = std::variant<Occupation, CopyJob, std::vector<Touch>>;

  SC_HAS_PROCESS(MemorySystem);
  MemorySystem(const sc_core::sc_module_name& name, const Site& site, const UnitFactory& units);

  [[nodiscard]] OutSocket<Packet>& to_sm(unsigned sm) { return crossbar_.to_sms[sm]; }
  [[nodiscard]] OutSocket<LinkCredit>& credits_to_sm(unsigned sm) { return crossbar_.credits_to_sms[sm]; }
  [[nodiscard]] HostLink& host_link() { return host_link_; }
  /// The longest quantum that the other processes may have.
  [[nodiscard]] unsigned quantum() const;

  /// It takes effect least_notice() later.
  void announce(News news);
  /// Whether the last job announced for the path is done by SystemC's time.
  [[nodiscard]] bool copy_done(unsigned path) const;
  void move_counters(unsigned launch, Counters& sum);
  void follow(const ClockDip& dip);
  /// Drops everything in flight.
  void reset();

  // For SmRunner, which can run it beside the SMs. The cycles are the shaders'.
  /// While a strong access is under way it reads and writes global memory, as the SMs do.
  [[nodiscard]] bool touches_data() const { return crossbar_.strong_requests() != 0; }
  /// Every request that arrives before `end` must have been sent.
  void run_until(Cycle end);
  /// Its process puts off the next quantum until release().
  void hold() { held_ = true; }
  void release();
  /// Both release() and run_until(), but it sends what they throw as a fault.
  void catch_up(Cycle end);

 private:
  [[nodiscard]] bool keeps_step() const;
  void receive_request(Packet& packet);
  void wake_at(Cycle cycle);
  void run();
  void take_news(Cycle now);
  Cycle tick(unsigned unit, Cycle now);

  ClockDomain clocked_;
  const Site site_;
  unsigned first_slice_;
  unsigned first_response_port_;
  ClockCrossing clocks_;
  Cycle next_ = kNever;  ///< With work.
  bool held_ = false;
  std::optional<Cycle> put_off_;  ///< The end of that quantum.
  sc_core::sc_time last_request_;
  DelayLine<News> news_;
  std::array<Cycle, CopyJob::kPaths> job_heard_at_{};
  Agenda agenda_;
  Crossbar crossbar_;
  HostLink host_link_;
  CopyTraffic copies_;
  std::vector<std::unique_ptr<L2Unit>> slices_;
  std::vector<std::unique_ptr<DramUnit>> channels_;
  std::vector<MemoryUnit*> ticked_;  ///< The slices, then the channels.
  std::optional<Alarm> alarm_;       ///< Its quantum depends on the channels.
};

}  // namespace heddle::model
