#include "tlm/frontend/first_wave.h"

#include <numeric>

namespace heddle::model {
namespace {

/// The first group has the lowest SMs, and the rest are dealt out to the others in turn.
std::vector<std::vector<unsigned>> group_sms(const Config& config) {
  const auto& sizes = config.dispatch_groups;
  const unsigned sum = std::accumulate(sizes.begin(), sizes.end(), 0U);
  std::vector<std::vector<unsigned>> groups(sizes.size());
  unsigned sm = 0;
  while (sm < config.sms && sm < sizes[0]) groups[0].push_back(sm++);
  for (size_t turn = 0; sm < config.sms; ++turn) {
    const size_t group = 1 + turn % (groups.size() - 1);
    if (groups[group].size() < sizes[group] || sm >= sum) groups[group].push_back(sm++);
  }
  return groups;
}

}  // namespace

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

}  // namespace heddle::model
