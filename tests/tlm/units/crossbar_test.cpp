#include "tlm/interconnect/crossbar.h"

#include "tests/tlm/units/rig.h"

namespace heddle::model {
namespace {

TEST(Crossbar, APacketTakesItsLinkAndPortsAndABusySliceHoldsBackCredits) {
  const auto rig = Rig::make({"dram.channels=1", "l2.slices_per_channel=1", "l2.bytes=1M", "interconnect.latency=20",
                              "interconnect.queue_depth=2", "interconnect.response_width=32"});
  Crossbar crossbar("crossbar", rig->site, {}, rig->agenda, 2);
  const auto& responses = rig->record(crossbar.to_sms[0]);
  const auto& credits = rig->record(crossbar.credits_to_sms[0]);
  std::vector<Cycle> taken;
  rig->answer(crossbar.to_slices[0], [&](Handoff& handoff) {
    handoff.taken_at = std::max(handoff.now, 100 * taken.size());  // And answers at once.
    if (!handoff.taken()) return;
    taken.push_back(handoff.now);
    Rig::send(crossbar.from_slices, {handoff.now, handoff.packet});
  });
  Rig::start();
  for (Cycle cycle = 10; cycle < 14; ++cycle) {
    Packet packet{.arrival = cycle, .sectors = kAllSectors, .returns_data = true};
    crossbar.receive_request(packet);
  }
  for (Cycle now = rig->agenda.next(); now != kNever; now = rig->agenda.next())
    rig->agenda.run(now, [&](unsigned unit) { return crossbar.tick(unit, now); });

  EXPECT_THAT(taken, ElementsAre(10 + 20 + 1, 100, 200, 300));
  EXPECT_THAT(each(responses, &Packet::arrival), ElementsAre(31 + 4 + 20, 124, 224, 324));
  EXPECT_THAT(each(credits, &LinkCredit::arrival), ElementsAre(30 + 20, 51, 52, 101 + 20));
}

TEST(Crossbar, ASlicesPortTakesACycleMoreForTheMaskOfAPartialWrite) {
  const auto rig = Rig::make({"dram.channels=1", "l2.slices_per_channel=1", "l2.bytes=1M", "interconnect.latency=20",
                              "interconnect.slice_width=32"});
  Crossbar crossbar("crossbar", rig->site, {}, rig->agenda, 2);
  rig->ignore(crossbar.to_sms[0]);
  rig->ignore(crossbar.credits_to_sms[0]);
  std::vector<Cycle> taken;
  rig->answer(crossbar.to_slices[0], [&](Handoff& handoff) { taken.push_back(handoff.taken_at = handoff.now); });
  Rig::start();
  for (const uint8_t words : {8, 4, 8}) {
    Packet packet{.arrival = 10, .kind = AccessKind::kWrite, .sectors = kAllSectors, .words = words};
    crossbar.receive_request(packet);
  }
  for (Cycle now = rig->agenda.next(); now != kNever; now = rig->agenda.next())
    rig->agenda.run(now, [&](unsigned unit) { return crossbar.tick(unit, now); });
  EXPECT_THAT(taken, ElementsAre(31, 31 + 4, 31 + 4 + 5));
}

}  // namespace
}  // namespace heddle::model
