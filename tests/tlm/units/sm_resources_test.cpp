#include "tlm/frontend/sm_resources.h"

#include <gmock/gmock.h>

#include "configs/load.h"

namespace heddle::model {
namespace {

/// -1 for a block that finds no room.
std::vector<int> place(SmResources& resources, const Demand& demand, int blocks) {
  std::vector<int> sms;
  for (int i = 0; i < blocks; ++i) {
    const std::optional<unsigned> sm = resources.place({0, demand}).sm;
    sms.push_back(sm ? static_cast<int>(*sm) : -1);
  }
  return sms;
}

TEST(SmResources, MostRoomFollowsThePublishedExample) {
  // Gilman et al.: SM 0 is empty, SMs 1 to 4 each hold 256 threads, and three blocks of 160 threads arrive.
  const Config config = load_config("h100", {"gpu.sms=5"});
  SmResources resources(Site{config});
  EXPECT_THAT(place(resources, {.warps = 8}, 5), testing::ElementsAre(0, 1, 2, 3, 4));
  resources.release({0, 0, {.warps = 8}});
  EXPECT_THAT(place(resources, {.warps = 5}, 3), testing::ElementsAre(0, 0, 1));
}

TEST(SmResources, EachResourceAloneCanFillAnSm) {
  for (const Demand& half :
       {Demand{.warps = 12}, Demand{.warps = 1, .registers = 4096}, Demand{.warps = 1, .block_slots = 4},
        Demand{.warps = 1, .shared_bytes = 8192, .carveout_bytes = 16384}}) {
    const Config config = load_config("g80", {"gpu.sms=2"});
    SmResources resources(Site{config});
    EXPECT_THAT(place(resources, half, 5), testing::ElementsAre(0, 1, 0, 1, -1));
    resources.release({0, 1, half});
    EXPECT_THAT(place(resources, half, 2), testing::ElementsAre(1, -1));
  }
}

TEST(SmResources, AnSmKeepsItsCarveOutUntilItIsEmpty) {
  const Config config = load_config("gtx480", {"gpu.sms=1"});
  SmResources resources(Site{config});
  const Demand small{.warps = 1, .shared_bytes = 1024, .carveout_bytes = 16384};
  const Demand large{.warps = 1, .shared_bytes = 32768, .carveout_bytes = 49152};
  EXPECT_THAT(place(resources, small, 1), testing::ElementsAre(0));
  EXPECT_THAT(place(resources, large, 1), testing::ElementsAre(-1));
  resources.release({0, 0, small});
  EXPECT_THAT(place(resources, large, 1), testing::ElementsAre(0));
}

}  // namespace
}  // namespace heddle::model
