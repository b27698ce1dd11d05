// Places and releases blocks.
#include <algorithm>
#include <optional>
#include <vector>

#include "testbench/benches/bench.h"
#include "testbench/units/twins.h"
#include "tlm/frontend/block_dispatcher.h"

namespace heddle::testbench {
namespace {

class PlacementRig : public sc_core::sc_module {
 public:
  std::vector<model::BlockRelease> resident;

  PlacementRig(const sc_core::sc_module_name& name, Trial& trial)
      : sc_core::sc_module(name),
        trial_(trial),
        unit_(make_block_dispatcher_twin("block_dispatcher", trial.site(), trial.kind)) {
    requests_.bind(unit_->request);
    releases_.bind(unit_->release);
    unit_->response.bind(responses_);
    responses_.deliver_to<&PlacementRig::receive>(this);
  }

  /// One cycle. `ending` indexes `resident`.
  void step(const std::optional<model::Demand>& demand, std::optional<unsigned> ending = std::nullopt) {
    trial_.domain.begin_cycle(now_);
    if (demand) requests_.send({now_, asked_ = *demand});
    if (ending) {
      releases_.send({now_, resident[*ending].sm, resident[*ending].demand});
      resident.erase(resident.begin() + *ending);
    }
    static_cast<void>(trial_.domain.end_cycle(now_++));
  }

  void reset() {
    unit_->reset();
    resident.clear();
  }

 private:
  void receive(model::PlacementResponse& response) {
    if (response.sm) resident.push_back({0, *response.sm, asked_});
  }

  Trial& trial_;
  std::unique_ptr<model::PlacementUnit> unit_;
  model::OutSocket<model::PlacementRequest> requests_{"requests"};
  model::OutSocket<model::BlockRelease> releases_{"releases"};
  model::InSocket<model::PlacementResponse> responses_{"responses"};
  model::Demand asked_;
  model::Cycle now_ = 1;
};

/// Each resource admits as many blocks as it divides into, with none to spare and with one unit too few, breadth first.
void each_limit_binds(Trial& trial) {
  PlacementRig rig("rig", trial);
  Trial::elaborate();
  const Config& config = trial.config;
  const model::Demand capacity{config.max_threads / 32, config.registers, config.shared_bytes, config.max_blocks};
  using model::Demand;
  for (const auto resource : {&Demand::warps, &Demand::registers, &Demand::shared_bytes, &Demand::block_slots}) {
    const uint32_t all = capacity.*resource;
    for (const uint32_t need : {all, all / 2, all / 2 + 1, all / 4, 1U}) {
      Demand demand{.warps = 1, .carveout_bytes = config.shared_bytes};
      demand.*resource = std::max(need, 1U);
      const unsigned fit = std::min({all / demand.*resource, capacity.warps / demand.warps, config.max_blocks});
      for (unsigned block = 0; block <= fit * config.sms; ++block) rig.step(demand);
      rig.step(std::nullopt);
      Trial::check("the number of blocks placed", rig.resident.size(), uint64_t{fit} * config.sms);
      for (size_t i = 0; i < rig.resident.size(); ++i) Trial::check("a block's SM", rig.resident[i].sm, i % config.sms);
      while (!rig.resident.empty()) rig.step(std::nullopt, 0);
    }
  }
}

model::Demand random_demand(const Config& config, Random& random) {
  // Shares that divide the SM evenly make exact fits common.
  const auto share = [&](uint32_t all) {
    return random.one_of({0U, all / 16, all / random.one_of({1U, 2U, 4U, 8U}), random.below(all / 2 + 1)});
  };
  const uint32_t carveout = config.shared_bytes / random.one_of({1U, 1U, 2U, 4U});
  return {.warps = std::max(1U, share(config.max_threads / 32)),
          .registers = share(config.registers),
          .shared_bytes = share(carveout),
          .block_slots = random.percent(80) ? 1 : random.between(1, config.max_blocks),
          .carveout_bytes = carveout};
}

void random_blocks(Trial& trial) {
  PlacementRig rig("rig", trial);
  Trial::elaborate();
  Random& random = trial.random;
  for (unsigned round = 0; round < 100 * trial.effort; ++round) {
    const std::array kernels{random_demand(trial.config, random), random_demand(trial.config, random),
                             random_demand(trial.config, random)};
    const unsigned placing = random.one_of({30U, 100U});
    const unsigned ending = random.one_of({10U, 40U, 90U});
    for (unsigned cycle = 0; cycle < 300; ++cycle) {
      const auto blocks = static_cast<unsigned>(rig.resident.size());
      rig.step(random.percent(placing) ? std::optional(kernels[random.below(3)]) : std::nullopt,
               blocks != 0 && random.percent(ending) ? std::optional(random.below(blocks)) : std::nullopt);
    }
    if (random.percent(30)) rig.reset();
  }
}

}  // namespace

Bench block_dispatcher_bench() {
  return {.setups = {{"gtx660ti", {"gpu.placement_policy=most_room"}}, {"g80", {"gpu.placement_policy=round_robin"}}},
          .scenarios = {{"each_limit_binds", each_limit_binds}, {"random_blocks", random_blocks}}};
}

}  // namespace heddle::testbench
