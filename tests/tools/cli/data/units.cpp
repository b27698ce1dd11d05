// Stand-ins for three units of an SM, each with one latency that a key sets.
#include "host/plugin/plugin.h"
#include "tlm/sm/execute/arithmetic_unit.h"
#include "tlm/sm/fetch/fetch_unit.h"
#include "tlm/sm/lsu/l1/l1_unit.h"

namespace {

using namespace heddle::model;

struct SlowFirstFetch : FetchUnit {
  SlowFirstFetch(const sc_core::sc_module_name& name, unsigned cycles) : FetchUnit(name), latency(cycles) {
    residences.deliver_to<&SlowFirstFetch::ignore>(this);
    fetches.deliver_to<&SlowFirstFetch::fetch>(this);
  }
  void ignore(CodeResidence& /*residence*/) {}
  void fetch(Fetch& request) {
    request.arrives = request.wanted + latency;
    request.end = ~0U;
  }
  unsigned latency;
};

struct SlowAdder : ArithmeticUnit {
  SlowAdder(const sc_core::sc_module_name& name, unsigned cycles) : ArithmeticUnit(name), latency(cycles) {
    operations.deliver_to<&SlowAdder::run>(this);
  }
  void run(Operation& operation) {
    const InstructionTiming& timing = *operation.instruction;
    const heddle::isa::Instruction& instruction = *timing.instruction;
    const bool adds = instruction.opcode == heddle::isa::Opcode::kAdd && instruction.type == heddle::isa::Type::kF32;
    operation.state->execute(*timing.op);
    write_backs.send({operation.now, operation.now + (adds ? latency : timing.latency), &timing, operation.warp});
  }
  unsigned latency;
};

struct PerfectL1 : L1Unit {
  PerfectL1(const sc_core::sc_module_name& name, unsigned cycles) : L1Unit(name), latency(cycles) {
    starts.deliver_to<&PerfectL1::ignore>(this);
    requests.deliver_to<&PerfectL1::serve>(this);
  }
  void tick(Cycle /*now*/) override {}
  void ignore(L1Start& /*start*/) {}
  void serve(LineRequest& request) {
    request.taken = request.hit = true;
    request.done_at = request.now + (request.returns_data ? latency : 1);
  }
  unsigned latency;
};

template <class Kind, class StandIn>
void offer(const heddle::plugin::Registry& registry, const std::string& name) {
  const auto key = registry.add_key<uint32_t>({name, "0", "With 0, Heddle's own unit stays."});
  registry.replace<Kind>([key](const char* unit, const Site& site) {
    return key.in(site.config) != 0 ? std::make_unique<StandIn>(unit, key.in(site.config)) : nullptr;
  });
}

}  // namespace

void heddle_register(const heddle::plugin::Registry& registry) {
  offer<FetchUnit, SlowFirstFetch>(registry, "units.fetch");
  offer<ArithmeticUnit, SlowAdder>(registry, "units.adder");
  offer<L1Unit, PerfectL1>(registry, "units.l1_load");
}
