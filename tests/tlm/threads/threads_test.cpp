// The number of host threads changes nothing that a run gives.
#include <gmock/gmock.h>

#include <atomic>
#include <cstdlib>
#include <thread>

#include "tests/support/run_heddle.h"
#include "tlm/frontend/host_threads.h"

namespace heddle::test {
namespace {

using namespace std::chrono_literals;
using testing::EndsWith;
using testing::HasSubstr;

constexpr uint64_t kBlocks = 48;
constexpr uint64_t kThreads = 64;

class Threads : public testing::Test {
 protected:
  // Or a busy machine would run everything on one thread.
  void SetUp() override { setenv("HEDDLE_FORCE_THREADS", "1", 1); }
  void TearDown() override {
    unsetenv("HEDDLE_FORCE_THREADS");
    unsetenv("HEDDLE_THREADS");
  }

  static Outcome run(const std::string& threads, const Words& arguments, Words options = {},
                     const std::string& program = "tests/tlm/threads/kernels.cu") {
    options.insert(options.end(), {"--threads", threads, "--quiet"});
    return run_program(source_path(program), options, arguments);
  }

  /// Returns the run on one thread.
  static Outcome run_at_each_count(const Words& arguments, const Words& options = {},
                                   const std::string& program = "tests/tlm/threads/kernels.cu") {
    Outcome alone = run("1", arguments, options, program);
    for (const char* threads : {"2", "7"}) {
      SCOPED_TRACE(threads);
      const Outcome shared = run(threads, arguments, options, program);
      EXPECT_EQ(shared.status, alone.status);
      EXPECT_EQ(shared.out, alone.out);
      EXPECT_EQ(shared.err, alone.err);
      for (const char* key : {"kernels", "copies", "elapsed_ns"})
        EXPECT_EQ(shared.stats.at(key), alone.stats.at(key)) << key;
    }
    return alone;
  }
};

std::string sum_line(uint64_t sum) { return "sum " + std::to_string(sum) + "\n"; }

TEST_F(Threads, ARacyProgramRepeats) {
  const Outcome outcome = run_at_each_count({"race"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_NE(run("1", {"race"}, {"--set", "simulation.quantum=3"}).out, outcome.out) << "it has no race";
}

TEST_F(Threads, AnSmReadsItsOwnStoresAndKeepsItsNeighboursBytes) {
  const uint64_t expected = kBlocks * kThreads / 4 * 0x01010101 + kBlocks * kThreads * (2 * 0x20003 + 1);
  EXPECT_EQ(run_at_each_count({"read_back"}).out, sum_line(expected));
}

TEST_F(Threads, AStoreBeforeAFlagReachesTheSmThatSeesTheFlag) {
  EXPECT_EQ(run_at_each_count({"chain"}).out, sum_line(kBlocks + (kBlocks - 1) * kBlocks * (kBlocks + 1) / 6));
}

TEST_F(Threads, ApplicationsHaveTheSameStatistics) {
  for (const auto& [name, size] : {std::pair{"app_vector_add", "50000"}, {"app_bfs", "1000"}}) {
    const Outcome outcome = run_at_each_count({size}, {}, std::string("tests/silicon/programs/") + name + ".cu");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
  }
}

TEST_F(Threads, OverlappingLaunchesThatMissL2Repeat) {
  const Outcome outcome = run_at_each_count({"stream"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(run_at_each_count({"stream"}, {"--set", "simulation.quantum=7"}).status, 0);
}

// A watcher keeps the memory system in step. On seven threads it stays in stages, however short their rounds get.
TEST_F(Threads, TheMemorySystemGivesTheSameInStagesAsInStep) {
  for (const Words& settings :
       std::vector<Words>{{"gpu.sms=48"},
                          {"gpu.sms=16", "interconnect.queue_depth=2", "dram.channels=4"},
                          {"gpu.sms=6", "interconnect.queue_depth=3", "interconnect.response_width=4"},
                          {"gpu.sms=16", "interconnect.ports_per_cluster=1", "dram.channels=7"}}) {
    SCOPED_TRACE(settings.back());
    Scratch folder;
    Words options{"--config", "h100", "--report", folder.path("report.html")};
    for (const std::string& setting : settings) options.insert(options.end(), {"--set", setting});
    const Outcome staged = run_at_each_count({"stream"}, options);
    options.insert(options.end(), {"--trace-memory", folder.path("trace.csv")});
    const Outcome in_step = run("1", {"stream"}, options);
    ASSERT_EQ(in_step.status, 0) << in_step.err;
    EXPECT_EQ(staged.out, in_step.out);
    EXPECT_EQ(staged.stats.at("kernels"), in_step.stats.at("kernels"));
  }
}

TEST_F(Threads, ALimitInEitherHalfOfAQuantumFindsTheWarpsAtTheSamePlaces) {
  for (const char* limit : {"9050", "9150"}) {
    const Outcome outcome = run_at_each_count({"stream"}, {"--set", "simulation.quantum=200", "--max-cycles", limit});
    EXPECT_THAT(outcome.err, HasSubstr("kernel stream, block"));
  }
}

TEST_F(Threads, TextIsPrintedBySimulatedTime) {
  const Outcome outcome = run_at_each_count({"speak"});
  EXPECT_THAT(outcome.out, HasSubstr("v 47\n"));
  EXPECT_EQ(run("1", {"speak"}, {"--set", "simulation.quantum=1"}).out, outcome.out);
}

TEST_F(Threads, MallocGivesTheSameAddresses) { EXPECT_NE(run_at_each_count({"allocate"}).out, sum_line(0)); }

TEST_F(Threads, TheSameFaultComesFirst) {
  EXPECT_THAT(run_at_each_count({"stray"}).err, HasSubstr("invalid global write"));
  EXPECT_THAT(run_at_each_count({"insist"}).err, HasSubstr("Assertion"));
}

TEST_F(Threads, FunctionalBlocksGiveWhatTheyWouldInTurn) {
  const auto mix = [](uint32_t value) {
    for (int round = 0; round < 2000; ++round) value = (value ^ value >> 3) + 77;
    return value;
  };
  EXPECT_EQ(run_at_each_count({"relay"}, {"--functional"}).out, sum_line(32 * (uint64_t{199} * mix(0) + mix(mix(0)))));
  EXPECT_THAT(run("7", {"relay", "count"}, {"--functional"}).out, EndsWith("several threads\n"));
  EXPECT_THAT(run_at_each_count({"broken_relay"}, {"--functional"}).err, HasSubstr("block (90,0,0)"));
}

TEST_F(Threads, FunctionalBatchesStartAndEndWithTheLongBlocks) {
  EXPECT_EQ(run_at_each_count({"uneven"}, {"--functional"}).status, 0);
  EXPECT_THAT(run("7", {"uneven", "count"}, {"--functional"}).out, EndsWith("several threads\n"));
}

TEST_F(Threads, StartOnlyWhereSeveralSmsCanUseThem) {
  EXPECT_THAT(run("7", {"race", "count"}).out, EndsWith("several threads\n"));
  EXPECT_THAT(run("1", {"race", "count"}).out, EndsWith("one thread\n"));
  EXPECT_THAT(run("7", {"one_block", "count"}).out, EndsWith("one thread\n"));
}

TEST_F(Threads, AWatcherKeepsTheSmsOnOneThreadAndChangesNoRace) {
  Scratch folder;
  const Outcome watched = run("7", {"race", "count"}, {"--trace-memory", folder.path("trace.csv")});
  const Outcome plain = run("7", {"race"});
  EXPECT_EQ(watched.out, plain.out + "one thread\n");
  EXPECT_EQ(watched.stats.at("kernels"), plain.stats.at("kernels"));
}

TEST_F(Threads, ABadCountIsRefused) {
  for (const char* count : {"0", "two", "1025"}) {
    const Outcome outcome = run(count, {"race"});
    EXPECT_EQ(outcome.status, 64);
    EXPECT_THAT(outcome.err, HasSubstr("--threads must be a number from 1 to 1024"));
  }
}

TEST_F(Threads, SevenRunAtOnceOnAnyMachineWhenForced) {
  setenv("HEDDLE_THREADS", "7", 1);
  std::atomic<size_t> arrived = 0;
  std::atomic<size_t> met = 0;
  const auto deadline = std::chrono::steady_clock::now() + 60s;
  const auto meet = [&](size_t /*first*/, size_t /*end*/) {
    ++arrived;
    while (arrived < 7 && std::chrono::steady_clock::now() < deadline) std::this_thread::sleep_for(1ms);
    met += arrived >= 7 ? 1 : 0;
  };
  model::HostThreads threads;
  model::SharedLoop(threads).run(
      7, [] {}, meet);
  EXPECT_EQ(met, 7U);
}

TEST(ThreadTeam, RunsEachItemOnceInEveryLoopAndPassesOnWhatIsThrown) {
  model::ThreadTeam team(5);
  std::vector<unsigned> runs(50);
  for (unsigned loop = 0; loop < 2000; ++loop) {
    team.run(runs.size(), 1 + loop % 5, [&](size_t first, size_t end) {
      while (first < end) ++runs[first++];
    });
  }
  EXPECT_THAT(runs, testing::Each(2000));
  const auto fail = [](size_t /*first*/, size_t end) {
    if (end == 50) throw std::range_error("the last item");
  };
  EXPECT_THROW(team.run(50, 5, fail), std::range_error);
  EXPECT_NO_THROW(team.run(49, 5, fail));
}

TEST_F(Threads, LeaveAMachineWithoutIdleCoresAlone) {
  unsetenv("HEDDLE_FORCE_THREADS");
  setenv("HEDDLE_THREADS", "2", 1);
  unsigned idle = 0;
  model::HostThreads threads([&] { return idle; });
  model::SharedLoop shared_loop(threads);
  const auto shares = [&] {
    std::atomic<bool> shared = false;
    for (int loop = 0; loop < 40 && !shared; ++loop)
      shared_loop.run(
          2, [] { std::this_thread::sleep_for(2ms); }, [&](size_t /*first*/, size_t /*end*/) { shared = true; });
    return shared.load();
  };
  EXPECT_FALSE(shares());
  idle = 1;
  EXPECT_TRUE(shares());
}

TEST_F(Threads, BackOffWhenSharingGainsNothing) {
  unsetenv("HEDDLE_FORCE_THREADS");
  setenv("HEDDLE_THREADS", "2", 1);
  model::HostThreads threads([] { return 1U; });
  model::SharedLoop shared_loop(threads);
  const std::thread::id caller = std::this_thread::get_id();
  std::string modes;
  // A helper is as slow as one that has lost its core.
  const auto slowly = [&](size_t /*first*/, size_t /*end*/) {
    std::this_thread::sleep_for(std::this_thread::get_id() == caller ? 1ms : 30ms);
  };
  for (int loop = 0; loop < 60; ++loop) {
    modes += 's';
    shared_loop.run(
        2, [&] { std::this_thread::sleep_for(2ms), modes.back() = 'a'; }, slowly);
  }
  EXPECT_THAT(modes, HasSubstr("sa"));
}

}  // namespace
}  // namespace heddle::test
