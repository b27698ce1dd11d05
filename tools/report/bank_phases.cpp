#include "tools/report/bank_phases.h"

#include <bit>

#include "tlm/core/bits.h"
#include "tlm/sm/lsu/shared/bank_rule.h"

namespace heddle::report {
namespace {

Json describe_phase(const model::BankPhase& phase) {
  Json passes = Json::array();
  for (const std::vector<isa::LaneMask>& pass : phase.passes) {
    Json banks = Json::array();
    for (const isa::LaneMask served : pass) {
      Json lanes = Json::array();
      for (const unsigned lane : model::Members(served)) lanes.push_back(lane);
      banks.push_back(std::move(lanes));
    }
    passes.push_back(std::move(banks));
  }
  return {{"first", std::countr_zero(phase.lanes)}, {"last", std::bit_width(phase.lanes) - 1}, {"passes", passes}};
}

}  // namespace

Json bank_phases(const Json& conflict, const Config& config) {
  isa::Row addresses{};
  model::BankAccess access{.address = addresses, .lanes = 0, .bytes = conflict.at("bytes")};
  for (unsigned lane = 0; lane < isa::kWarpSize; ++lane) {
    const Json& address = conflict.at("addresses").at(lane);
    if (address.is_null()) continue;
    addresses[lane] = address;
    access.lanes |= 1U << lane;
  }
  // A file may have been edited, or be of a GPU whose rule it does not name.
  if (!std::has_single_bit(access.bytes) || access.bytes > 16 || !std::has_single_bit(config.banks) ||
      config.bank_rule.empty())
    return nullptr;

  // The record does not say whether the access was atomic, or made in Kepler's 8-byte mode; its count of passes does.
  std::vector<model::BankRule> rules = {model::find_bank_rule(config.bank_rule)};
  if (rules.front() == model::wide_multicast) rules.push_back(model::wide_multicast_8);
  for (const bool atomic : {false, true}) {
    for (const model::BankRule rule : rules) {
      std::vector<model::BankPhase> phases;
      access.atomic = atomic;
      access.phases = &phases;
      if (rule(access, config.banks).total != conflict.at("wavefronts")) continue;
      Json json = Json::array();
      for (const model::BankPhase& phase : phases) json.push_back(describe_phase(phase));
      return json;
    }
  }
  return nullptr;
}

}  // namespace heddle::report
