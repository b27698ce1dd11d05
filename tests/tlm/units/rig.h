// Builds one unit alone, and stands at its sockets.
#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <memory>
#include <vector>

#include "configs/load.h"
#include "tlm/core/unit.h"

namespace heddle::model {

using testing::ElementsAre;
using testing::IsEmpty;

/// With a SystemC kernel of its own. Its configuration is an h100 with one clock for everything, at 1 GHz.
class Rig : public sc_core::sc_module {
 public:
  static std::unique_ptr<Rig> make(std::vector<std::string> settings) {
    sc_core::sc_curr_simcontext = new sc_core::sc_simcontext;  // SystemC cannot outlive the end of one.
    sc_core::sc_report_handler::set_actions(sc_core::SC_ID_NO_SC_START_ACTIVITY_, sc_core::SC_DO_NOTHING);
    settings.insert(settings.begin(), {"gpu.sms=1", "gpu.clock_mhz=1000", "l2.clock_mhz=1000", "l2.partitions=1"});
    return std::make_unique<Rig>("rig", load_config("h100", settings));
  }
  Rig(const sc_core::sc_module_name& name, Config values) : sc_module(name), config(std::move(values)) {}

  template <class Kind>
  Kind& add() {
    return keep(std::make_shared<Kind>(sc_core::sc_gen_unique_name("unit"), site));
  }
  /// Calls `take` with all that is sent.
  template <class Payload>
  void answer(OutSocket<Payload>& out, std::type_identity_t<std::function<void(Payload&)>> take) {
    out.bind(keep(std::make_shared<Tap<Payload>>(sc_core::sc_gen_unique_name("tap"), take)).in);
  }
  /// Keeps all that is sent.
  template <class Payload>
  std::vector<Payload>& record(OutSocket<Payload>& out) {
    auto& seen = keep(std::make_shared<std::vector<Payload>>());
    answer(out, [&seen](Payload& payload) { seen.push_back(std::move(payload)); });
    return seen;
  }
  template <class... Sockets>
  void ignore(Sockets&... outs) {
    (record(outs), ...);
  }
  static void start() { sc_core::sc_start(sc_core::SC_ZERO_TIME); }

  /// Returns the payload, with the unit's answer.
  template <class Payload>
  static Payload send(InSocket<Payload>& in, std::type_identity_t<Payload> payload) {
    in.receiver()(&payload);
    return payload;
  }

  /// Ticks a unit only when it asks, as the memory system does.
  void run(MemoryUnit& unit, Cycle end) {
    for (Cycle now = agenda.next(); now < end; now = agenda.next())
      agenda.run(now, [&](unsigned) { return unit.tick(now); });
    agenda.skip_to(end - 1);
  }
  static void run(TickedUnit& unit, Cycle end) {
    while (unit.next_cycle() < end) unit.tick(unit.next_cycle());
  }

  const Config config;
  const Site site{config};
  Agenda agenda{8, 1000};

 private:
  template <class Payload>
  struct Tap : sc_core::sc_module {
    Tap(const sc_core::sc_module_name& name, std::function<void(Payload&)> function)
        : sc_module(name), take(std::move(function)) {
      in.template deliver_to<&Tap::receive>(this);
    }
    void receive(Payload& payload) { take(payload); }

    InSocket<Payload> in{"in"};
    std::function<void(Payload&)> take;
  };

  template <class T>
  T& keep(const std::shared_ptr<T>& thing) {
    kept_.push_back(thing);
    return *thing;
  }

  std::vector<std::shared_ptr<void>> kept_;
};

/// One member of each payload.
template <class Payload, class Member>
std::vector<Member> each(const std::vector<Payload>& payloads, Member Payload::*member) {
  std::vector<Member> values;
  values.reserve(payloads.size());
  for (const Payload& payload : payloads) values.push_back(payload.*member);
  return values;
}

}  // namespace heddle::model
