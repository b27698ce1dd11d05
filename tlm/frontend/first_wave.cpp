#include "tlm/frontend/first_wave.h"

#include <algorithm>
#include <numeric>
#include <random>

#include "tlm/core/sm_groups.h"

namespace heddle::model {

std::vector<uint32_t> order_first_wave(const Config& config, uint32_t blocks) {
  const std::vector<std::vector<unsigned>> groups = group_sms(config);
  std::vector<uint32_t> next_placement(config.sms);
  std::iota(next_placement.begin(), next_placement.end(), 0);
  std::vector<uint32_t> order(blocks);
  uint32_t sent = 0;
  const auto take_turn = [&](size_t group) {
    for (const unsigned sm : groups[group]) {
      if (next_placement[sm] >= blocks) continue;
      order[next_placement[sm]] = sent++;
      next_placement[sm] += config.sms;
    }
  };

  take_turn(0);
  for (size_t turn = 0; sent < blocks; ++turn) {
    if ((turn + 1) % config.first_group_interval == 0) take_turn(0);
    take_turn(1 + turn % (groups.size() - 1));
  }
  return order;
}

std::vector<uint32_t> shuffle_first_wave(uint32_t seed, uint32_t blocks) {
  std::vector<uint32_t> order(blocks);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), std::mt19937(seed));
  return order;
}

}  // namespace heddle::model
