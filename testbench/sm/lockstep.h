// Runs the model's SM beside the RTL on the same inputs, and compares what they do on their ports in every cycle.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>

#include "isa/exec/device_view.h"
#include "testbench/sm/trace.h"
#include "tlm/frontend/sm.h"
#include "tlm/sm/fetch/decoded_cache.h"

namespace heddle::testbench::sm {

/// The model only keeps time. Its stores reach no memory, and its warps get what the RTL's load from global memory, so
/// a race cannot part them.
class Lockstep : public sc_core::sc_module {
 public:
  Lockstep(const sc_core::sc_module_name& name, const Trace& trace);

  /// For what the RTL does not do in the model's cycles. It says so once, and compares none from then on.
  void give_up(const std::string& reason);
  void start_launch();
  void start_block(const model::BlockStart& start);
  void receive(const model::Packet& response);
  void receive(const model::LinkCredit& credit);
  void compare(const model::Packet& request);
  void compare(const model::SmReport& report);
  void compare(const model::PortUse& use);
  /// Gives a warp of the model what the RTL has written.
  void copy(unsigned warp, unsigned row, const isa::Row& values, isa::LaneMask lanes);
  /// Last in a cycle: the RTL has now shown all that the model did in the one before.
  void step();

 private:
  struct Expected {
    Cycle cycle = 0;
    unsigned warp = 0;
    uint32_t pc = 0;
  };
  class Recorder;

  [[nodiscard]] model::Site model_site();
  [[nodiscard]] model::UnitFactory model_units();
  void compare_issues();
  void compare_port_uses();
  void same(const char* what, uint64_t model, uint64_t rtl, const std::string& context = {}) const;
  void keep_request(model::Packet& packet) { requests_.push_back(std::move(packet)); }
  void keep_report(model::SmReport& report);

  const Trace& trace_;
  Residents& sm_;
  bool compares_ = true;
  std::deque<Expected> issues_;
  std::deque<model::Packet> requests_;
  std::deque<model::SmReport> reports_;
  std::map<uint32_t, model::Packet> under_way_;  ///< The model's, by the tag of the RTL's.
  std::unique_ptr<model::KernelRun> run_;
  isa::DeviceView view_;
  Cycle due_ = kNever;
  model::PortLog model_uses_;
  model::PortLog rtl_uses_;
  model::DecodedCache* code_ = nullptr;  ///< The model's.
  model::FootprintFetcher fetcher_;
  model::Sm model_{"model", model_site(), model_units()};
  model::OutSocket<model::BlockStart> blocks_{"blocks"};
  model::OutSocket<model::Packet> responses_{"responses"};
  model::OutSocket<model::LinkCredit> credits_{"credits"};
  model::InSocket<model::Packet> from_model_{"from_model"};
  model::InSocket<model::SmReport> reported_{"reported"};
  model::InSocket<model::PeerMessage> no_peers_{"no_peers"};
};

}  // namespace heddle::testbench::sm
