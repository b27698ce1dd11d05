#include "tests/isa/exec/bench.h"

namespace heddle::isa::test {
namespace {

/// r0 = thread index, p1 = r0 < limit.
void begin_with_low_lanes(Bench& bench, uint32_t limit) {
  bench.special(reg(0), SpecialRegister::kTidX);
  bench.compare(pred(1), reg(0), Comparison::kLt, bench.literal(limit));
}

TEST(Divergence, SidesRunInTurnAndRejoin) {
  Bench bench;
  begin_with_low_lanes(bench, 8);
  bench.branch(pred(1), 5, 6);
  bench.add(reg(1), reg(0), bench.literal(100));
  bench.branch(kAlways, 6);
  bench.add(reg(1), reg(0), bench.literal(200));
  bench.report_and_exit(reg(0), reg(1));

  const Warp& warp = bench.start();
  std::vector<std::pair<uint32_t, LaneMask>> trace;
  for (; warp.state() == WarpState::kReady; bench.step()) {
    trace.emplace_back(warp.pc(), warp.active_lanes());
    if (warp.pc() == 3 || warp.pc() == 5) {
      EXPECT_EQ(warp.path_continues(), warp.pc() == 3);
    }
  }
  const decltype(trace) expected{{0, kAllLanes}, {1, kAllLanes}, {2, kAllLanes}, {3, ~0xffU},   {4, ~0xffU},
                                 {5, 0xffU},     {6, kAllLanes}, {7, kAllLanes}, {8, kAllLanes}};
  EXPECT_EQ(trace, expected);
  EXPECT_EQ(bench.words(), row_of([](unsigned lane) { return lane + (lane < 8 ? 200 : 100); }));
}

TEST(Divergence, LanesThatLeaveALoopWaitForTheLast) {
  Bench bench;
  bench.special(reg(0), SpecialRegister::kTidX);
  bench.emit(Opcode::kMul, Type::kU32, reg(1), {reg(0), bench.literal(100)});
  bench.emit(Opcode::kSub, Type::kS32, reg(1), {reg(1), bench.literal(1)});
  bench.emit(Opcode::kSetp, Comparison::kGt, Type::kS32, pred(1), {reg(1), bench.literal(0)});
  bench.branch(pred(1), 2, 5);
  bench.emit(Opcode::kActiveMask, Type::kB32, reg(2));
  bench.report_and_exit(reg(0), reg(2));
  EXPECT_EQ(bench.run(), 2 + 3 * 3100 + 4);
  EXPECT_THAT(bench.words(), testing::Each(kAllLanes));
}

TEST(Divergence, AJoinDoesNotWaitForLanesThatExited) {
  Bench bench;
  begin_with_low_lanes(bench, 8);
  bench.branch(negated(pred(1)), 4, 4);
  bench.emit(Opcode::kExit);
  bench.emit(Opcode::kActiveMask, Type::kB32, reg(2));
  bench.report_and_exit(reg(0), reg(2));
  bench.run(20);
  EXPECT_EQ(bench.words(), row_of([](unsigned lane) { return lane >= 8 && lane < 20 ? 0xfff00 : 0; }));
}

TEST(Divergence, ASplitThatFindsNoRoomMeetsAtTheJoinAroundIt) {
  Paths paths;
  Path running{0, kAllLanes};
  paths.reset(kAllLanes);
  for (uint32_t join = 200; join > 200 - 40; --join) paths.open_join(running, join);
  EXPECT_EQ(paths.frames().size(), 32U);
  EXPECT_EQ(running.join, 200U - 31);
  paths.fork(running, 0xff, 7);
  paths.reach_join(running, running.lanes);
  ASSERT_TRUE(paths.resume(running));
  EXPECT_EQ(running.lanes, 0xffU);
  paths.reach_join(running, running.lanes);
  ASSERT_TRUE(paths.resume(running));
  EXPECT_EQ(std::pair(running.pc, running.lanes), std::pair(200U - 31, kAllLanes));
}

TEST(Calls, AReturnToNowhereIsAFault) {
  for (const uint32_t first : {0, 1}) {
    Bench bench;
    bench.emit(first == 0 ? Opcode::kNop : Opcode::kCall, Type::kNone, reg(1)).target = 1;
    bench.emit(Opcode::kReturn, Type::kNone, {}, {bench.literal(1000 * first)});
    EXPECT_THAT(fault_of(FaultKind::kInvalidPc, [&] { bench.run(); }), HasSubstr("overwritten its stack"));
  }
}

TEST(Calls, PointersSendLanesToDifferentFunctions) {
  Bench bench;
  begin_with_low_lanes(bench, 5);
  bench.emit(Opcode::kSelp, Type::kB64, reg(2, 2), {bench.literal(0x100, 2), bench.literal(0x200, 2), pred(1)});
  bench.emit(Opcode::kCallIndirect, Type::kNone, reg(2), {reg(2, 2)});
  bench.report_and_exit(reg(0), reg(1));
  for (const uint32_t address : {0x100, 0x200}) {
    bench.program.functions.push_back({address, bench.here()});
    bench.add(reg(1), reg(0), bench.literal(address));
    bench.emit(Opcode::kReturn, Type::kNone, {}, {reg(2)});
  }
  EXPECT_EQ(bench.run(), 4 + 2 * 2 + 3);
  EXPECT_EQ(bench.words(), row_of([](unsigned lane) { return lane + (lane < 5 ? 0x100 : 0x200); }));

  bench.program.functions.pop_back();
  EXPECT_THAT(fault_of(FaultKind::kInvalidPc, [&] { bench.run(); }),
              AllOf(HasSubstr("0x200"), HasSubstr("thread (5,0,0)")));
}

TEST(Divergence, AJumpTableIsChecked) {
  Bench bench;
  bench.special(reg(0), SpecialRegister::kTidX);
  Instruction& jump = bench.emit(Opcode::kBranchTable, Type::kNone, {}, {reg(0)});
  jump.offset = 3;
  jump.join = 4;
  bench.program.jump_tables = {4, 2, 3};
  bench.add(reg(1), reg(1), bench.literal(10));
  bench.add(reg(1), reg(1), bench.literal(1));
  bench.report_and_exit(reg(0), reg(1));
  bench.run(3);
  EXPECT_THAT((std::array{bench.word(0), bench.word(1), bench.word(2)}), testing::ElementsAre(0, 11, 1));
  EXPECT_THAT(fault_of(FaultKind::kInvalidPc, [&] { bench.run(4); }), HasSubstr("entry 3 of a table of 3"));
}

/// Every thread takes the lock in word 0 and counts in word 1. The winner leaves the loop at its join.
void build_lock(Bench& bench) {
  const Operand lock = bench.literal(Bench::kBuffer, 2);
  const Operand counter = bench.literal(Bench::kBuffer + 4, 2);
  bench.atomic(AtomicOp::kCas, Space::kGlobal, reg(0), {lock, bench.literal(0), bench.literal(1)});
  bench.compare(pred(1), reg(0), Comparison::kNe, bench.literal(0));
  bench.branch(pred(1), 0, 3);
  bench.load(Space::kGlobal, Type::kB32, reg(1), counter);
  bench.add(reg(1), reg(1), bench.literal(1));
  bench.store(Space::kGlobal, Type::kB32, counter, reg(1));
  bench.atomic(AtomicOp::kExch, Space::kGlobal, {}, {lock, bench.literal(0)});
  bench.emit(Opcode::kExit);
}

TEST(IndependentThreads, ALockWithinAWarpMakesProgress) {
  Bench bench;
  build_lock(bench);
  bench.run(70, 3);
  EXPECT_EQ(bench.word(1), 210);
}

TEST(IndependentThreads, ASpinYieldsThoughItCallsAndDivergesOnTheWay) {
  Bench bench;
  const Operand flag = bench.literal(Bench::kBuffer, 2);
  begin_with_low_lanes(bench, 1);
  bench.compare(pred(3), reg(0), Comparison::kLt, bench.literal(9));
  bench.branch(pred(1), 7, 7);
  bench.emit(Opcode::kCall, Type::kNone, reg(5)).target = 9;
  bench.compare(pred(2), reg(1), Comparison::kEq, bench.literal(0));
  bench.branch(pred(2), 4, 7);
  bench.atomic(AtomicOp::kAdd, Space::kGlobal, {}, {flag, bench.literal(1)});
  bench.emit(Opcode::kExit);
  bench.branch(pred(3), 11, 11);
  bench.emit(Opcode::kNop);
  bench.load(Space::kGlobal, Type::kB32, reg(1), flag).flags = kStrong;
  bench.emit(Opcode::kReturn, Type::kNone, {}, {reg(5)});
  bench.run();
  EXPECT_EQ(bench.word(0), 32);
}

TEST(IndependentThreads, ACompareAndSwapLoopStillReconverges) {
  Bench bench;
  const Operand counter = bench.literal(Bench::kBuffer + 128, 2);
  bench.special(reg(0), SpecialRegister::kTidX);
  bench.load(Space::kGlobal, Type::kB32, reg(1), counter);
  bench.add(reg(2), reg(1), bench.literal(1));
  bench.atomic(AtomicOp::kCas, Space::kGlobal, reg(2), {counter, reg(1), reg(2)});
  bench.compare(pred(1), reg(2), Comparison::kEq, reg(1));
  bench.branch(pred(1), 7, 7);
  bench.branch(kAlways, 1);
  bench.emit(Opcode::kActiveMask, Type::kB32, reg(2));
  bench.report_and_exit(reg(0), reg(2));
  bench.run();
  EXPECT_EQ(bench.word(32), 32);
  EXPECT_THAT(bench.words(), testing::Each(kAllLanes));
}

TEST(IndependentThreads, WithoutThemTheLockHangsAndTheListingSaysWhy) {
  Bench bench;
  bench.device.independent_threads = false;
  build_lock(bench);
  bench.start();
  FunctionalRun run(*bench.grid, 1);
  EXPECT_FALSE(run.advance(100'000));
  EXPECT_THAT(run.describe(), HasSubstr("lanes 0x00000001 wait to reconverge at probe.cu:4"));
}

TEST(IndependentThreads, ShufflesMeetAcrossBranches) {
  Bench bench;
  begin_with_low_lanes(bench, 16);
  bench.add(reg(1), reg(0), bench.literal(100));
  bench.branch(pred(1), 6, 7);
  const auto shuffle = [&](Operand value) {
    bench.emit(Opcode::kShuffle, ShuffleMode::kButterfly, Type::kB32, reg(2),
               {value, bench.literal(16), bench.literal(31), bench.literal(kAllLanes)});
  };
  shuffle(reg(0));
  bench.branch(kAlways, 7);
  shuffle(reg(1));
  bench.report_and_exit(reg(0), reg(2));
  bench.run();
  EXPECT_EQ(bench.words(), row_of([](unsigned lane) { return lane < 16 ? lane + 16 : lane - 16 + 100; }));
}

TEST(IndependentThreads, ACollectiveReleasesTheLanesItNeedsFromAJoin) {
  Bench bench;
  begin_with_low_lanes(bench, 12);
  bench.branch(negated(pred(1)), 7, 7);
  bench.emit(Opcode::kVote, VoteMode::kBallot, Type::kB32, reg(1), {kAlways, bench.literal(kAllLanes)});
  bench.report_and_exit(reg(0), reg(1));
  bench.emit(Opcode::kExit);
  bench.run();
  EXPECT_EQ(bench.words(), row_of([](unsigned lane) { return lane < 12 ? 0xfff : 0; }));
}

TEST(IndependentThreads, LanesThatWaitForEachOtherAreADeadlock) {
  Bench bench;
  begin_with_low_lanes(bench, 16);
  bench.branch(pred(1), 4, 5);
  bench.barrier(0);
  bench.emit(Opcode::kWarpSync, Type::kNone, {}, {bench.literal(kAllLanes)});
  bench.emit(Opcode::kExit);
  EXPECT_THAT(fault_of(FaultKind::kDeadlock, [&] { bench.run(); }),
              AllOf(HasSubstr("kernel probe, block (0,0,0)"),
                    HasSubstr("lanes 0xffff0000 wait for lanes 0x0000ffff at probe.cu:4"),
                    HasSubstr("lanes 0x0000ffff wait for lanes 0xffff0000 at probe.cu:5")));
}

/// Counts the arrivals of a warp whose halves reach two different barrier instructions.
unsigned arrivals_of_split_warp(bool independent_threads) {
  Bench bench;
  bench.device.independent_threads = independent_threads;
  begin_with_low_lanes(bench, 16);
  bench.branch(pred(1), 5, 6);
  bench.barrier(0);
  bench.branch(kAlways, 6);
  bench.barrier(0);
  bench.emit(Opcode::kExit);
  Warp& warp = bench.start();
  unsigned arrivals = 0;
  while (warp.state() != WarpState::kExited) {
    bench.step();
    if (warp.state() != WarpState::kAtBarrier) continue;
    ++arrivals;
    warp.leave_barrier({});
  }
  return arrivals;
}

TEST(Barriers, CountThreadsFrom70AndWholeWarpsBefore) {
  EXPECT_EQ(arrivals_of_split_warp(true), 1);
  EXPECT_EQ(arrivals_of_split_warp(false), 2);
}

TEST(Barriers, ReductionCountsOnlyLiveThreads) {
  Bench bench;
  begin_with_low_lanes(bench, 45);
  bench.emit(Opcode::kExit).guard = negated(pred(1));
  bench.compare(pred(2), reg(0), Comparison::kGe, bench.literal(10));
  bench.emit(Opcode::kBarrier, BarrierMode::kCount, Type::kU32, reg(1), {bench.literal(3), {}, pred(2)});
  bench.report_and_exit(reg(0), reg(1));
  bench.run(100);
  EXPECT_EQ(bench.word(0), 35);
  EXPECT_EQ(bench.word(44), 35);
  EXPECT_EQ(bench.word(45), 0);
}

TEST(Barriers, WarpsAtDifferentBarriersAreADeadlock) {
  Bench bench;
  bench.special(reg(0), SpecialRegister::kWarpId);
  bench.emit(Opcode::kBarrier, BarrierMode::kSync, Type::kNone, {}, {reg(0)});
  bench.emit(Opcode::kExit);
  EXPECT_THAT(
      fault_of(FaultKind::kDeadlock, [&] { bench.run(64); }),
      AllOf(HasSubstr("warp 0 waits at barrier 0"), HasSubstr("warp 1 waits at barrier 1"), HasSubstr("probe.cu:2")));
  EXPECT_THAT(fault_of(FaultKind::kIllegalInstruction, [&] { bench.run(17 * 32); }),
              HasSubstr("barrier 16 does not exist"));
}

TEST(BarrierSet, OpensForTheLastWarpOrTheLastExit) {
  BarrierSet barriers;
  barriers.reset(3);
  EXPECT_EQ(barriers.arrive(0, {}).warps, 0);
  EXPECT_EQ(barriers.arrive(2, {}).warps, 0);
  EXPECT_FALSE(barriers.deadlocked());
  EXPECT_EQ(barriers.exit().warps, 0b101);
  EXPECT_EQ(barriers.arrive(2, {}).warps, 0);
  EXPECT_EQ(barriers.arrive(0, {}).warps, 0b101);
}

TEST(BarrierSet, AnArrivalCountsButDoesNotWait) {
  BarrierSet barriers;
  barriers.reset(4);
  EXPECT_EQ(barriers.arrive(1, {.barrier = 5, .expected_warps = 3, .waits = false}).warps, 0b0010);
  EXPECT_EQ(barriers.arrive(2, {.barrier = 5, .expected_warps = 3}).warps, 0);
  EXPECT_EQ(barriers.exit().warps, 0);
  EXPECT_EQ(barriers.arrive(3, {.barrier = 5, .expected_warps = 3}).warps, 0b1100);
}

TEST(BarrierSet, ACountAboveTheBlockIsADeadlock) {
  BarrierSet barriers;
  barriers.reset(1);
  EXPECT_EQ(barriers.arrive(0, {.expected_warps = 2}).warps, 0);
  EXPECT_TRUE(barriers.deadlocked());
}

TEST(FunctionalRun, StartsMoreBlocksWhenTheFirstWaitsForThem) {
  Bench bench;
  const Operand counter = bench.literal(Bench::kBuffer, 2);
  bench.atomic(AtomicOp::kAdd, Space::kGlobal, {}, {counter, bench.literal(1)});
  bench.load(Space::kGlobal, Type::kB32, reg(0), counter).flags = kStrong;
  bench.compare(pred(1), reg(0), Comparison::kLt, bench.literal(50));
  bench.branch(pred(1), 1, 4);
  bench.emit(Opcode::kExit);
  bench.run(1, 50);
  EXPECT_EQ(bench.word(0), 50);
}

TEST(FunctionalRun, CountsWarpsThreadsAndBlocks) {
  Bench bench;
  bench.shape.grid.y = 2;
  bench.emit(Opcode::kNop);
  bench.emit(Opcode::kExit);
  bench.start(40);
  FunctionalRun run(*bench.grid, 1);
  EXPECT_FALSE(run.advance(1));
  EXPECT_TRUE(run.advance(100));
  EXPECT_EQ(run.finished_blocks(), 2);
  EXPECT_EQ(run.warp_instructions(), 2 * 2 * 2);
  EXPECT_EQ(run.thread_instructions(), 2 * 40 * 2);
}

}  // namespace
}  // namespace heddle::isa::test
