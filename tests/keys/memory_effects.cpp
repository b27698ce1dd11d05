// The keys of the crossbar, L2 and DRAM.
#include "tests/keys/loop.h"

namespace heddle::test {
namespace {

Words with(Words settings, const Words& more) {
  settings.insert(settings.end(), more.begin(), more.end());
  return settings;
}

}  // namespace

std::vector<Effect> memory_effects() {
  constexpr double kL2Cycle = 1980.0 / 1708;
  constexpr double kNanosecond = 1.98;
  const Words one_slice{"dram.channels=1", "l2.slices_per_channel=1", "l2.bytes=1M"};
  const Words misses_take_100_ns = with(one_slice, {"dram.row_miss_ns=0", "dram.access_ns=100"});
  const Words slow_pins = with(one_slice, {"dram.data_rate=500"});
  const Measure l2_latency = each_step(chase("ld.global.cg", 128, 1));
  const Loop line_chase{.step = "ld.global.cg.u32 %x, [%a]; mad.wide.u32 %a, %x, 4, %a;",
                        .setup = "mad.wide.u32 %a, %t, 4, %a;",
                        .round = "cvt.u32.u64 %o, %a;"};
  Loop scattered_chase = line_chase;
  scattered_chase.setup = "mad.wide.u32 %a, %t, 512, %a;";
  Loop atomic_chase = chase("atom.global.add", 512, 256);
  atomic_chase.step.insert(atomic_chase.step.find("[%a]") + 4, ", 0");
  const Measure atomic_latency = each_step(atomic_chase);
  const Measure l2_reads = each_step(stream({kL2Load}));
  const Measure l2_writes = each_step(stream({kStore}));
  const auto from_dram = [](unsigned lane_stride, unsigned threads = 1024) {
    return stream({.access = kL2Load, .lane_stride = lane_stride, .footprint = 1 << 25, .threads = threads});
  };
  const auto one_thread = [](const std::string& step) { return each_step({.step = step, .threads = 1}); };
  // The next step's load finds the slice held by this one's store.
  const Measure load_then_store =
      each_step({.step = "ld.volatile.global.u32 %x, [%a + 64]; st.volatile.global.u32 [%a], %z;"
                         "mad.wide.u32 %a, %x, 4, %a; add.u64 %a, %a, 1024;",
                 .threads = 1,
                 .cold = true});
  // On lines of the other partition, warp 0 misses, and warp 1 hits a little later.
  const Measure hits_beside_misses = whole(
      {.step = "nanosleep.u32 %r1; ld.volatile.global.u32 %x, [%a]; add.u32 %x, %x, %o; mad.wide.u32 %a, %x, 256, %a;",
       .threads = 64,
       .setup = "shr.u32 %o, %t, 5; mul.lo.u32 %r1, %o, 100; xor.b32 %o, %o, 1; add.u64 %a, %a, 128;",
       .rounds = 1,
       .cold = true},
      counter(&model::Counters::warp_cycles));
  const Measure miss_latency = each_step(fresh_rows());

  return {
      {"interconnect.latency", "95", "145", l2_latency, adds(2 * 50 * kL2Cycle)},
      {"interconnect.sector_latency", "0", "20", each_step(line_chase), adds(3 * 20 * kL2Cycle)},
      // Four SMs read the same lines, which have to come from DRAM.
      {"interconnect.merged_reads", "1", "4",
       whole({.step = "ld.global.u32 %r#, [%a + $ * 128];",
              .blocks = 4,
              .setup = "mad.wide.u32 %a, %t, 4, %a;",
              .rounds = 1},
             counter(&model::Counters::l2_sectors)),
       times(0.25), with(one_slice, {"gpu.sms=4", "gpu.clusters=1"})},
      {"interconnect.ports_per_cluster",
       "1",
       "4",
       each_step(stream({.access = kL2Load, .blocks = 4})),
       times(0.25),
       {"gpu.sms=4", "gpu.clusters=1", "interconnect.response_width=32"}},
      {"interconnect.cluster_data_flits",
       "1",
       "2",
       each_step(stream({.access = kStore, .blocks = 4})),
       times(0.5),
       {"gpu.sms=4", "gpu.clusters=1"}},
      {"interconnect.request_width", "32", "8", l2_writes, times(4)},
      {"interconnect.slice_width", "4", "2", l2_writes, times(2), {"dram.channels=1", "l2.slices_per_channel=1"}},
      {"interconnect.response_width", "32", "8", l2_reads, times(4)},
      // Each slow slice gets 32 lines in a row. The next can start once all but a queue's depth of them are done.
      {"interconnect.queue_depth",
       "2",
       "16",
       each_step(stream({.access = kStore, .threads = 32, .rounds = 64})),
       times((32.0 - 16) / (32 - 2)),
       {"l2.slice_rate=4", "dram.interleave_bytes=4096", "dram.paired_slices=false", "dram.hashed=false",
        "interconnect.request_width=128"}},

      {"l2.clock_mhz", "1708", "854", l2_latency, adds(284 - 33)},
      {"l2.bytes", "64K", "1M", each_step(chase("ld.global.cg", 128, 1024)), adds(-100 * kNanosecond),
       misses_take_100_ns},
      {"l2.slices_per_channel", "1", "4", l2_reads, times(0.25), with(one_slice, {"l2.slice_rate=8"})},
      // As for L1's.
      {"l2.ways", "1", "64", each_step(chase("ld.global.cg", 1 << 16, 256)), adds(-0.39 * 100 * kNanosecond),
       with(misses_take_100_ns, {"l2.bytes=64K"})},
      {"l2.policy", "lru", "lru_unhashed", each_step(chase("ld.global.cg", 1 << 16, 32)), adds(100 * kNanosecond),
       misses_take_100_ns},
      {"l2.slice_rate", "8", "32", l2_reads, times(0.25), one_slice},
      {"l2.access_bytes", "32", "128", each_step(stream({.access = kL2Load, .lane_stride = 128, .threads = 32})),
       times(4), with(one_slice, {"l2.slice_rate=8"})},
      {"l2.slice_latency", "10", "110", l2_latency, adds(100 * kL2Cycle)},
      {"l2.latency", "284", "400", l2_latency, adds(116)},
      // A load of 32 slices waits for the farthest.
      {"l2.latency_spread", "0", "600", each_step(scattered_chase), adds(300 * kL2Cycle), {"l2.slice_latency=400"}},
      {"l2.response_width", "32", "8", l2_reads, times(4), one_slice},
      // Half of the lines are at home in the other partition.
      {"l2.partitions", "1", "2", atomic_latency, adds(170 * kL2Cycle / 2)},
      {"l2.far_latency", "100", "300", atomic_latency, adds(200 * kL2Cycle / 2), {"l2.partitions=2"}},
      {"l2.far_rate", "2", "4", l2_writes, times(0.5), with(one_slice, {"dram.channels=2", "l2.partitions=2"})},
      {"l2.atomic_cycles", "4", "8", each_step(stream({"red.global.add.u32 @, %t;"})), times(2), one_slice},
      {"l2.partial_atomic_cycles", "100", "200", one_thread("red.global.xor.b32 [%base], %t;"), times(2)},
      {"l2.float_atomic_cycles", "20", "40", one_thread("red.global.add.f32 [%base], %f0;"), times(2)},
      {"l2.rewrite_cycles", "20", "40", one_thread("st.volatile.global.u32 [%base], %t;"), times(2)},
      {"l2.replay_cycles", "600", "800", load_then_store, adds(200 * kL2Cycle), one_slice},
      {"l2.far_window",
       "0",
       "4",
       hits_beside_misses,
       times(2),
       {"dram.channels=2", "l2.slices_per_channel=1", "l2.partitions=2", "dram.hashed=false",
        "dram.interleave_bytes=128", "dram.access_ns=5000"}},
      // The stores go round lines that just fill the cache.
      {"l2.dirty_ways", "16", "4",
       each_step(stream({.access = kStore, .threads = 32, .rounds = 32}), counter(&model::Counters::dram_write_bytes)),
       adds(128), with(one_slice, {"l2.bytes=64K"})},
      // One word of each of those lines, once. In each of 32 sets, 12 of the 16 have a sector filled.
      {"l2.partial_ways", "16", "4",
       whole(stream({.access = kStore, .lane_stride = 128, .threads = 32, .rounds = 1}),
             counter(&model::Counters::dram_read_bytes)),
       adds(32 * 12 * 32), with(one_slice, {"l2.bytes=64K", "l2.dirty_ways=16"})},

      {"dram.channels", "1", "4", each_step(from_dram(4)), times(0.25), slow_pins},
      {"dram.channel_bits", "32", "128", each_step(from_dram(4)), times(0.25), slow_pins},
      {"dram.data_rate", "500", "1000", each_step(from_dram(4)), times(0.5), one_slice},
      {"dram.burst_bytes", "32", "128", each_step(from_dram(128, 32)), times(4), slow_pins},
      {"dram.burst_ns", "50", "100", each_step(from_dram(4)), times(2), with(one_slice, {"dram.banks=1"})},
      {"dram.banks", "1", "4", each_step(from_dram(1024, 32)), times(0.25),
       with(one_slice, {"dram.row_piece_bytes=1024"})},
      {"dram.row_bytes", "256", "1024", each_step(from_dram(128, 32)), times(0.25),
       with(one_slice, {"dram.banks=1", "dram.row_miss_ns=100", "dram.burst_ns=0"})},
      // A warp reads 2 KiB: from one row, or from one in each of 8 banks.
      {"dram.row_piece_bytes", "2048", "128",
       whole({.step = "ld.global.u32 %r0, [%a];", .setup = "mad.wide.u32 %a, %t, 64, %a;", .steps = 1, .rounds = 1}),
       adds(7 * 100 * kNanosecond),
       with(one_slice, {"dram.banks=8", "dram.row_bytes=2048", "dram.row_interval_ns=100", "dram.burst_ns=0"})},
      {"dram.row_miss_ns", "10", "92", miss_latency, adds(82 * kNanosecond)},
      {"dram.row_interval_ns", "20", "40", each_step(from_dram(1024, 32)), times(2),
       with(one_slice, {"dram.row_piece_bytes=1024"})},
      // The loads stay in one row.
      {"dram.idle_row_ns", "1000", "0", l2_latency, adds(46 * kNanosecond), with(one_slice, {"l2.bytes=0"})},
      {"dram.turnaround_ns", "24", "124",
       each_step({.step = "st.volatile.global.u32 [%a], %z; ld.volatile.global.u32 %x, [%a + 128];"
                          "ld.volatile.global.u32 %o, [%a + 256]; add.u32 %x, %x, %o; mad.wide.u32 %a, %x, 4, %a;",
                  .threads = 1}),
       adds(100 * kNanosecond), with(one_slice, {"l2.bytes=0", "dram.banks=1"})},
      {"dram.refresh_percent", "0", "50", each_step(from_dram(4)), times(2),
       with(slow_pins, {"dram.refresh_groups=1"})},
      // One half of the banks can keep the bus busy while the other is refreshed.
      {"dram.refresh_groups", "1", "2", each_step(from_dram(4)), times(0.5),
       with(slow_pins, {"dram.refresh_percent=50", "dram.refresh_ns=400"})},
      // A load meets a refresh half of the time, and then waits for half of it: an eighth of the period.
      {"dram.refresh_ns", "100", "900", miss_latency, adds(800.0 / 8 * kNanosecond), {"dram.refresh_percent=50"}},
      {"dram.access_ns", "100", "200", miss_latency, adds(100 * kNanosecond)},
      {"dram.latency", "350", "700", miss_latency, adds(350)},
      // Each of a warp's loads goes back and forth between two rows: 32 openings, or 2.
      {"dram.scheduler", "first_ready", "first_come",
       whole({.step = "ld.global.u32 %r0, [%a];",
              .setup =
                  "and.b32 %x, %t, 1; mad.wide.u32 %a, %x, 4096, %a; shr.u32 %x, %t, 1; mad.wide.u32 %a, %x, 128, %a;",
              .steps = 1,
              .rounds = 1}),
       adds(30 * 100 * kNanosecond), with(one_slice, {"dram.banks=1", "dram.row_bytes=4096", "dram.row_miss_ns=100"})},
      {"dram.address_map", "interleaved", "contiguous", each_step(from_dram(4)), times(4),
       with(slow_pins, {"dram.channels=4"})},
      // At these strides, plain rotation always comes back to one channel.
      {"dram.hashed", "false", "true", each_step(from_dram(2048, 32)), times(0.25),
       with(slow_pins, {"dram.channels=4"})},
      // The loads are of 512 bytes, which are in one slice or in two.
      {"dram.paired_slices",
       "false",
       "true",
       each_step({.step = "ld.global.cg.u32 %x, [%a]; add.u32 %r#, %r#, %x;",
                  .threads = 128,
                  .setup = "mad.wide.u32 %a, %t, 4, %a;"}),
       times(0.5),
       {"l2.slice_rate=1"}},
      {"dram.interleave_bytes", "128", "512", each_step(from_dram(512, 32)), times(0.25),
       with(slow_pins, {"dram.channels=4", "dram.hashed=false", "dram.paired_slices=false"})},
  };
}

}  // namespace heddle::test
