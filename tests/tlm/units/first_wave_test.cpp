#include "tlm/frontend/first_wave.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>
#include <numeric>

#include "configs/load.h"
#include "tests/support/run_heddle.h"

namespace heddle::model {
namespace {

TEST(FirstWave, PutsOnOneSmTheBlocksThatAnH100Does) {
  const Config config = load_config("h100");
  const std::vector<uint32_t> order = order_first_wave(config, 8 * config.sms);
  const auto recordings = nlohmann::json::parse(std::ifstream(test::source_path("tests/silicon/reference.json")));
  const nlohmann::json& readings = recordings.at("probe_placement").at("readings");
  ASSERT_EQ(readings.size(), 6);
  for (const auto& [key, recorded] : readings.items()) {
    if (key == "blocks beside 7") continue;  // The first group's SMs take their turns in no fixed order.
    const auto placement = std::ranges::find(order, std::stoul(key.substr(key.rfind(' ')))) - order.begin();
    std::vector<uint32_t> blocks;
    for (size_t at = placement % config.sms; at < order.size(); at += config.sms) blocks.push_back(order[at]);
    EXPECT_EQ(fmt::format("{}", fmt::join(blocks, " ")), recorded) << key;
  }
}

TEST(FirstWave, HasEachBlockOnceWhateverTheNumberOfSms) {
  for (const unsigned sms : {1, 8, 9, 100, 132, 200}) {
    for (const unsigned blocks : {1, 7, 131, 133, 1000}) {
      std::vector<uint32_t> all(blocks);
      std::iota(all.begin(), all.end(), 0);
      std::vector<uint32_t> order = order_first_wave(load_config("h100", {fmt::format("gpu.sms={}", sms)}), blocks);
      std::ranges::sort(order);
      EXPECT_EQ(order, all) << sms << " SMs";
    }
  }
}

}  // namespace
}  // namespace heddle::model
