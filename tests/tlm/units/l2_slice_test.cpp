#include "tlm/l2/l2_slice.h"

#include <map>

#include "tests/tlm/units/rig.h"

namespace heddle::model {
namespace {

/// The only slice, of one set of 4 lines. It moves a sector a cycle, and responds after 10. DRAM takes 100.
struct SliceRig {
  explicit SliceRig(const std::string& setting = "l2.dirty_ways=4")
      : rig(Rig::make({"dram.channels=1", "l2.slices_per_channel=1", "l2.bytes=512", "l2.ways=4", "l2.slice_rate=32",
                       "l2.access_bytes=32", "dram.burst_bytes=32", "l2.slice_latency=10", setting})),
        slice(rig->add<L2Slice>()) {
    slice.attach({rig->agenda, 0});
    rig->ignore(slice.to_copies, slice.to_peer, slice.to_host);
    rig->answer(slice.to_crossbar, [this](Handoff& handoff) {
      handoff.taken_at = std::max(handoff.now, crossbar_free_at);
      if (handoff.taken()) responses.push_back(handoff.now);
    });
    rig->answer(slice.to_dram, [this](DramAccess& access) {
      access.taken_at = access.cycle;
      DramAccess fill = to_dram.emplace_back(access);
      fill.cycle += 100;
      if (fill.fill) Rig::send(slice.from_dram, fill);
    });
    Rig::start();
  }
  /// Returns when it was taken, or may be offered again.
  Cycle offer(Cycle now, uint64_t line, SectorMask sectors = 1, AccessKind kind = AccessKind::kRead,
              uint8_t words = kSectorWords) {
    rig->run(slice, now + 1);
    Packet packet{.line = line, .kind = kind, .sectors = sectors, .words = words};
    return Rig::send(slice.requests, {now, &packet}).taken_at;
  }
  const std::vector<Cycle>& finish() {
    rig->run(slice, 100'000);
    return responses;
  }

  std::unique_ptr<Rig> rig;
  L2Slice& slice;
  Cycle crossbar_free_at = 0;
  std::vector<Cycle> responses;
  std::vector<DramAccess> to_dram;
};

TEST(L2Slice, RespondsItsLatencyAfterAHitOrTheFillAndFetchesEachSectorOnce) {
  SliceRig l2;
  l2.offer(10, 5, 0b01);
  l2.offer(50, 5, 0b11);
  l2.offer(300, 5, 0b10);
  EXPECT_THAT(l2.finish(), ElementsAre(10 + 110, 50 + 110, 300 + 10));
  EXPECT_THAT(each(l2.to_dram, &DramAccess::sectors), ElementsAre(0b01, 0b10));
}

TEST(L2Slice, TakesRequestsAtItsRate) {
  SliceRig l2;
  EXPECT_EQ(l2.offer(10, 1, kAllSectors), 10);
  EXPECT_EQ(l2.offer(11, 2), 14);
}

TEST(L2Slice, AWriteNeedsNoFetchAndReachesDramWhenItsLineGoes) {
  SliceRig l2;
  for (const uint64_t line : {1, 2, 3, 4}) l2.offer(10 * line, line, kAllSectors, AccessKind::kWrite);
  l2.offer(50, 1);
  EXPECT_THAT(l2.to_dram, IsEmpty());
  l2.offer(60, 5, kAllSectors, AccessKind::kWrite);
  EXPECT_THAT(each(l2.to_dram, &DramAccess::line), ElementsAre(2));
}

TEST(L2Slice, OneDirtyLineTooManyHasTheOldestWrittenBack) {
  SliceRig l2("l2.dirty_ways=2");
  for (const uint64_t line : {1, 2, 3}) l2.offer(10 * line, line, kAllSectors, AccessKind::kWrite);
  EXPECT_THAT(each(l2.to_dram, &DramAccess::line), ElementsAre(1));
}

TEST(L2Slice, OnePartlyWrittenLineTooManyHasTheOldestFilledAndThenWrittenBack) {
  SliceRig l2("l2.partial_ways=2");
  for (const uint64_t line : {1, 2, 3}) l2.offer(10 * line, line, 0b10, AccessKind::kWrite, 2);
  l2.offer(40, 1, 0b10);
  EXPECT_THAT(l2.finish(), ElementsAre(20, 30, 40, 130 + 10));
  EXPECT_THAT(each(l2.to_dram, &DramAccess::line), ElementsAre(1, 1));
  EXPECT_THAT(each(l2.to_dram, &DramAccess::write), ElementsAre(false, true));
  EXPECT_THAT(each(l2.to_dram, &DramAccess::cycle), ElementsAre(30, 130));
}

TEST(L2Slice, ALineThatTwoMisalignedWritesCompleteNeedsNoFill) {
  SliceRig l2("l2.partial_ways=1");
  for (const uint64_t line : {1, 2, 3}) {
    l2.offer(20 * line, line, kAllSectors, AccessKind::kWrite, 7);
    l2.offer(20 * line + 10, line, 0b1, AccessKind::kWrite, 4);
  }
  l2.offer(100, 1, kAllSectors);
  l2.finish();
  EXPECT_THAT(l2.to_dram, IsEmpty());
}

TEST(L2Slice, AWriteToALineThatAReadWaitsForHoldsAllThatFollows) {
  SliceRig l2("l2.replay_cycles=20");
  l2.offer(10, 1, 0b01, AccessKind::kWrite);
  l2.offer(20, 2, 0b01);
  EXPECT_EQ(l2.offer(30, 2, 0b10, AccessKind::kWrite), 30);
  EXPECT_EQ(l2.offer(40, 1, 0b01), 40);
  EXPECT_THAT(l2.finish(), ElementsAre(10 + 10, 120 + 10, 120 + 20 + 10, 120 + 20 + 1 + 10));
}

TEST(L2Slice, WithNoReplayAWritePassesTheRead) {
  SliceRig l2("l2.replay_cycles=0");
  l2.offer(20, 2, 0b01);
  l2.offer(30, 2, 0b10, AccessKind::kWrite);
  EXPECT_THAT(l2.finish(), ElementsAre(30 + 10, 120 + 10));
}

TEST(L2Slice, ResponsesThatBackUpStopRequestsAndAreNotLost) {
  SliceRig l2;
  l2.crossbar_free_at = 5000;
  Cycle now = 1;
  while (now < 1000 && l2.offer(now, 1, 1, AccessKind::kWrite) == now) ++now;
  EXPECT_LT(now, 1000);
  EXPECT_EQ(l2.finish().size(), now - 1);
  EXPECT_EQ(l2.responses.front(), 5000);
}

/// Two slices that are each other's peers, 50 cycles apart. Even lines are at home in slice 0, and odd ones in slice 1.
struct PeersRig {
  PeersRig()
      : rig(Rig::make({"gpu.sms=2", "l2.partitions=2", "dram.channels=2", "l2.slices_per_channel=1", "l2.bytes=64K",
                       "dram.hashed=false", "dram.interleave_bytes=128", "l2.slice_latency=10", "l2.far_latency=100",
                       "l2.latency_spread=0", "l2.far_rate=128", "l2.far_window=4", "l2.replay_cycles=20"})) {
    for (unsigned number = 0; number < 2; ++number) {
      slices.push_back(std::make_unique<L2Slice>(sc_core::sc_gen_unique_name("slice"), rig->site.at(number)));
      L2Slice& slice = *slices.back();
      slice.attach({rig->agenda, number});
      rig->ignore(slice.to_copies, slice.to_host);
      rig->answer(slice.to_crossbar,
                  [this](Handoff& handoff) { answered_at[handoff.packet->tag] = handoff.taken_at = handoff.now; });
      rig->answer(slice.to_dram, [&slice](DramAccess& access) {
        access.taken_at = access.cycle;
        DramAccess fill = access;
        fill.cycle += 300;
        if (fill.fill) Rig::send(slice.from_dram, fill);
      });
    }
    slices[0]->to_peer.bind(slices[1]->from_peer);
    slices[1]->to_peer.bind(slices[0]->from_peer);
    Rig::start();
  }
  void run(Cycle end) {
    for (Cycle now = rig->agenda.next(); now < end; now = rig->agenda.next())
      rig->agenda.run(now, [&](unsigned number) { return slices[number]->tick(now); });
    rig->agenda.skip_to(end - 1);
  }
  void offer(uint32_t now, uint16_t slice, uint64_t line, SectorMask sectors = 1, AccessKind kind = AccessKind::kRead) {
    run(now + 1);
    Packet packet{.line = line, .tag = now, .slice = slice, .kind = kind, .sectors = sectors, .words = kSectorWords};
    ASSERT_TRUE(Rig::send(slices[slice]->requests, {now, &packet}).taken());
  }
  /// Of the request that was offered then.
  Cycle answer_to(uint32_t offered) {
    run(100'000);
    return answered_at.at(offered);
  }

  std::unique_ptr<Rig> rig;
  std::vector<std::unique_ptr<L2Slice>> slices;
  std::map<uint32_t, Cycle> answered_at;
};

TEST(L2Peers, AHitOnACopyWaitsForTheMissBeforeItButOneAtHomeDoesNot) {
  PeersRig l2;
  l2.offer(10, 0, 1);
  l2.offer(20, 0, 2);
  l2.offer(1000, 0, 3);
  l2.offer(1010, 0, 1);
  l2.offer(1020, 0, 2);
  EXPECT_EQ(l2.answer_to(1000), 1000 + 100 + 300 + 10);
  EXPECT_EQ(l2.answer_to(1010), l2.answer_to(1000) + 1);
  EXPECT_EQ(l2.answer_to(1020), 1020 + 10);
}

TEST(L2Peers, AReadTooManyPushesTheMissOutOfTheWindow) {
  PeersRig l2;
  l2.offer(10, 0, 1);
  l2.offer(1000, 0, 3);
  for (const uint32_t now : {1010, 1020, 1030, 1040}) l2.offer(now, 0, 1);
  EXPECT_EQ(l2.answer_to(1010), 1040 + 10);
  EXPECT_EQ(l2.answer_to(1000), 1000 + 100 + 300 + 10);
}

TEST(L2Peers, AWriteFromTheHomesSideDropsTheWholeCopyAndOneFromItsOwnKeepsIt) {
  for (const uint16_t writer : {0, 1}) {
    PeersRig l2;
    l2.offer(10, 0, 1, 0b0001);
    l2.offer(1000, writer, 1, 0b1000, AccessKind::kWrite);
    l2.offer(2000, 0, 1, 0b0001);
    EXPECT_EQ(l2.answer_to(2000), 2000 + 10 + (writer == 1 ? 100 : 0));
  }
}

TEST(L2Peers, WritesThatAreHeldOnBothSidesForEachOthersLinesStillEnd) {
  PeersRig l2;
  l2.offer(10, 0, 1);
  l2.offer(11, 1, 2);
  l2.offer(20, 0, 1, 0b1000, AccessKind::kWrite);
  l2.offer(21, 1, 2, 0b1000, AccessKind::kWrite);
  EXPECT_EQ(l2.answer_to(20), 10 + 100 + 300 + 20 + 100 + 10);
  EXPECT_EQ(l2.answer_to(21), 11 + 100 + 300 + 20 + 100 + 10);
}

}  // namespace
}  // namespace heddle::model
