// A streaming multiprocessor: its units, and the one loop that runs them.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tlm/core/clocked.h"
#include "tlm/core/mailbox.h"
#include "tlm/core/ring.h"
#include "tlm/core/unit_factory.h"
#include "tlm/frontend/sm_runner.h"
#include "tlm/sm/fetch/warp_control.h"
#include "tlm/sm/issue/scheduler_unit.h"
#include "tlm/sm/lsu/load_store_unit.h"

namespace heddle::model {

/// Everything that enters or leaves it has a link's latency, so it runs a whole quantum ahead of SystemC's time and
/// still sees each arrival in the right cycle. It skips the cycles in which no unit has work.
class Sm : public sc_core::sc_module {
 public:
  InSocket<BlockStart> from_dispatcher{"from_dispatcher"};

  Sm(const sc_core::sc_module_name& name, const Site& site, const UnitFactory& units, SmRunner& runner);

  [[nodiscard]] OutSocket<SmReport>& to_dispatcher() { return reports_.out; }
  [[nodiscard]] OutSocket<Packet>& to_crossbar() { return requests_.out; }
  [[nodiscard]] InSocket<Packet>& from_crossbar() { return responses_.in; }
  [[nodiscard]] InSocket<LinkCredit>& credits() { return credits_.in; }
  size_t describe_blocks(std::vector<std::string>& out, size_t most) const {
    return control_.describe_blocks(out, most);
  }
  void list_footprint(FootprintFetcher& fetcher) const {
    fetcher.start(footprint_, busy_cycles_, tap_.offers(), responses_.size() + credits_.size());
  }
  /// Runs the cycles before `end`, touching nothing outside itself but device memory. Returns the next with work.
  [[nodiscard]] Cycle run(Cycle first, Cycle end, FootprintFetcher& fetcher);
  /// Sends what it has to, once the quantum is over.
  void post();
  /// Drops every block and everything in flight.
  void reset();

 private:
  template <class Kind, class Model>
  Kind& add(const UnitFactory& units, const char* name);
  void build_core(const UnitFactory& units);
  void build_memory_path(const UnitFactory& units);

  void receive_block(BlockStart& start);
  void receive_response(Packet& packet);
  void receive_credit(LinkCredit& credit);
  void start_block(const BlockStart& start);
  Cycle run_cycles(Cycle now, Cycle end, FootprintFetcher& fetcher);

  Footprint footprint_{*this};
  size_t busy_cycles_ = 0;  ///< Of its last quantum.
  Cycle now_ = 0;
  SchedulerUnit* scheduler_ = nullptr;
  LoadStoreUnit* load_store_ = nullptr;
  L1Unit* l1_ = nullptr;
  ClockDomain clocked_;
  DelayLine<BlockStart> arriving_blocks_;
  OutSockets<L1Start> starts_{"starts", 2};
  Mailbox<Packet> requests_{"requests"};
  Mailbox<SmReport> reports_{"reports"};
  Mailbox<Packet> responses_{"responses"};
  Mailbox<LinkCredit> credits_{"credits"};
  SmRunner& runner_;
  WarpControl control_;
  OfferTap tap_;
  const Site site_;
  std::vector<std::unique_ptr<Unit>> units_;
};

}  // namespace heddle::model
