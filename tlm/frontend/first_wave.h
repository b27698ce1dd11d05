// Which blocks of a grid meet on an SM when it starts on an empty GPU.
#pragma once

#include <cstdint>
#include <vector>

#include "configs/config.h"

namespace heddle::model {

/// The block for each of the first `blocks` placements, of which number n goes to SM n % gpu.sms.
///
/// Blocks get their indices as they leave for the SMs. The two or more gpu.dispatch_groups take turns, in each of which
/// every SM with a block to come gets one. The first group's turns come more often. So an SM's blocks are no fixed
/// distance apart, and it may get more than its share of a grid's long ones.
[[nodiscard]] std::vector<uint32_t> order_first_wave(const Config& config, uint32_t blocks);

/// The same blocks in a random order, which only `seed` decides.
[[nodiscard]] std::vector<uint32_t> shuffle_first_wave(uint32_t seed, uint32_t blocks);

}  // namespace heddle::model
