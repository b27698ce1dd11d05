// heddle_block_dispatcher.sv behind PlacementUnit's sockets.
#include <fmt/core.h>

#include <optional>
#include <utility>

#include "testbench/core/twin.h"
#include "testbench/units/twins.h"
#include "tlm/frontend/sm_resources.h"

namespace heddle::testbench {
namespace {

std::vector<Parameters> dispatcher_variants(const Config& config) {
  if (config.placement_policy != "most_room" && config.placement_policy != "round_robin")
    throw std::runtime_error(fmt::format("block_dispatcher's RTL has no policy '{}'", config.placement_policy));
  return {{{"Sms", config.sms},
           {"Blocks", config.max_blocks},
           {"Warps", config.max_threads / 32},
           {"Registers", config.registers},
           {"SharedBytes", config.shared_bytes},
           {"MostRoom", config.placement_policy == "most_room"}}};
}

/// The model takes a cycle's request and release when the RTL answers. With the RTL alone, it only checks that the
/// chosen SM has room.
class PlacementTwin final : public model::PlacementModel, private model::Clocked {
 public:
  PlacementTwin(const sc_core::sc_module_name& name, const model::Site& site, TwinKind& kind)
      : PlacementModel(name, site), twin_(kind, this->name()) {
    request.deliver_to<&PlacementTwin::take_request>(this);
    release.deliver_to<&PlacementTwin::take_release>(this);
    site.domain->add(*this);
    twin_.reset();
  }

  [[nodiscard]] bool serves_async_units() const override { return false; }

  void reset() override {
    PlacementModel::reset();
    twin_.reset();
    unanswered_.reset();
    released_.reset();
  }

 private:
  struct DemandPorts {
    DemandPorts(Twin& twin, const std::string& prefix, const Config& config)
        : valid(twin.input((prefix + "valid_i").c_str())),
          slots(twin.input((prefix + "slots_i").c_str(), value_bits(config.max_blocks))),
          warps(twin.input((prefix + "warps_i").c_str(), value_bits(config.max_threads / 32))),
          registers(twin.input((prefix + "registers_i").c_str(), value_bits(config.registers))),
          shared(twin.input((prefix + "shared_i").c_str(), value_bits(config.shared_bytes))) {}

    void drive(const model::Demand& demand) const {
      valid.set(1);
      slots.set(demand.block_slots);
      warps.set(demand.warps);
      registers.set(demand.registers);
      shared.set(demand.shared_bytes);
    }

    Port valid, slots, warps, registers, shared;
  };

  void take_request(model::PlacementRequest& placement) {
    request_.drive(placement.demand);
    carveout_.set(placement.demand.carveout_bytes);
    unanswered_ = placement;
  }

  void take_release(model::BlockRelease& ended) {
    release_.drive(ended.demand);
    release_sm_.set(ended.sm);
    released_ = ended;
    ++twin_.statistics().transactions;
  }

  [[nodiscard]] std::string about() const {
    if (!unanswered_) return "no block is being placed";
    const model::Demand& demand = unanswered_->demand;
    return fmt::format("placing a block of {} warps, {} registers and {} bytes of shared memory", demand.warps,
                       demand.registers, demand.shared_bytes);
  }

  void begin_cycle(Cycle now) override {
    const auto context = [&] { return about(); };
    if (twin_.lockstep()) {
      twin_.expect(now, response_valid_, unanswered_.has_value(), context);
      twin_.expect_idle(now, !unanswered_ && !released_, context);
    }
    if (response_valid_.get() != 0) answer(now);
    if (unanswered_ && twin_.idle()) twin_.violation(now, "idle_o is high, and a request has no response", about());
    if (released_) resources_.release(*std::exchange(released_, std::nullopt));
  }

  void answer(Cycle now) {
    if (!unanswered_) twin_.violation(now, "response_valid_o is high with no request", about());
    model::PlacementResponse placement{.at = now, .sm = std::nullopt};
    if (placed_.get() != 0) placement.sm = static_cast<unsigned>(response_sm_.get());
    if (twin_.lockstep()) {
      const auto context = [&] { return about(); };
      const std::optional<unsigned> sm = resources_.place(*unanswered_).sm;
      twin_.expect(now, placed_, sm.has_value(), context);
      if (sm) twin_.expect(now, response_sm_, *sm, context);
    } else if (placement.sm && !resources_.place_on(*placement.sm, unanswered_->demand)) {
      twin_.violation(now, fmt::format("response_sm_o: SM {} has no room", *placement.sm), about());
    }
    unanswered_.reset();
    ++twin_.statistics().transactions;
    response.send(placement);
  }

  Cycle end_cycle(Cycle now) override {
    if (twin_.idle() && !unanswered_ && !released_) return kNever;
    twin_.clock(now);
    request_.valid.clear();
    release_.valid.clear();
    return now + 1;
  }

  Twin twin_;
  const DemandPorts request_{twin_, "request_", config_};
  const Port carveout_ = twin_.input("request_carveout_i", value_bits(config_.shared_bytes));
  const DemandPorts release_{twin_, "release_", config_};
  const Port release_sm_ = twin_.input("release_sm_i", index_bits(config_.sms));
  const Port response_valid_ = twin_.output("response_valid_o");
  const Port placed_ = twin_.output("response_placed_o");
  const Port response_sm_ = twin_.output("response_sm_o", index_bits(config_.sms));

  std::optional<model::PlacementRequest> unanswered_;
  std::optional<model::BlockRelease> released_;
};

}  // namespace

Unit block_dispatcher_unit() {
  return {.name = "block_dispatcher",
          .variants = dispatcher_variants,
          .places = [](const Config&) { return 1U; },
          .verilator_options = {"--unroll-stmts", "1", "--expand-limit", "4"},
          .in_each_sm = false};
}

std::unique_ptr<model::PlacementUnit> make_block_dispatcher_twin(const char* name, const model::Site& site,
                                                                 TwinKind& kind) {
  return std::make_unique<PlacementTwin>(name, site, kind);
}

}  // namespace heddle::testbench
