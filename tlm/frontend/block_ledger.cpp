#include "tlm/frontend/block_ledger.h"

#include <algorithm>

namespace heddle::model {

BlockLedger::BlockLedger(const Config& config)
    : capacity_{.warps = config.max_threads / 32, .registers = config.registers, .block_slots = config.max_blocks},
      by_most_room_(config.placement_policy == "most_room"),
      last_(config.sms - 1),
      used_(config.sms, Demand{.block_slots = 0}),
      room_(config.sms) {}

void BlockLedger::count_room(unsigned sm) {
  const Demand& used = used_[sm];
  uint32_t room = capacity_.block_slots;
  const auto limit = [&](uint32_t left, uint32_t need) { room = need != 0 ? std::min(room, left / need) : room; };
  limit(capacity_.block_slots - used.block_slots, counted_for_.block_slots);
  limit(capacity_.warps - used.warps, counted_for_.warps);
  limit(capacity_.registers - used.registers, counted_for_.registers);
  limit((used.warps == 0 ? counted_for_ : used).carveout_bytes - used.shared_bytes, counted_for_.shared_bytes);
  room_[sm] = static_cast<uint8_t>(room);
}

void BlockLedger::count_rooms_for(const Demand& demand) {
  if (demand == counted_for_) return;
  counted_for_ = demand;
  for (unsigned sm = 0; sm < room_.size(); ++sm) count_room(sm);
}

PlacementResponse BlockLedger::place(const PlacementRequest& request) {
  count_rooms_for(request.demand);
  const auto has_room = [](uint8_t room) { return room != 0; };
  auto chosen =
      by_most_room_ ? std::ranges::max_element(room_) : std::find_if(room_.begin() + last_ + 1, room_.end(), has_room);
  if (chosen == room_.end()) chosen = std::ranges::find_if(room_, has_room);
  const auto sm = static_cast<unsigned>(chosen - room_.begin());
  return {request.now + 1, place_on(sm, request.demand) ? std::optional(sm) : std::nullopt};
}

bool BlockLedger::place_on(unsigned sm, const Demand& demand) {
  count_rooms_for(demand);
  if (sm >= room_.size() || room_[sm] == 0) return false;
  last_ = sm;
  Demand& used = used_[sm];
  if (used.warps == 0) used.carveout_bytes = demand.carveout_bytes;
  used.warps += demand.warps;
  used.registers += demand.registers;
  used.shared_bytes += demand.shared_bytes;
  used.block_slots += demand.block_slots;
  count_room(sm);
  return true;
}

void BlockLedger::release(const BlockRelease& release) {
  Demand& used = used_[release.sm];
  used.warps -= release.demand.warps;
  used.registers -= release.demand.registers;
  used.shared_bytes -= release.demand.shared_bytes;
  used.block_slots -= release.demand.block_slots;
  count_room(release.sm);
}

}  // namespace heddle::model
