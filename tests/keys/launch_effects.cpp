// The keys of the whole GPU, of a launch's limits, of occupancy, and of the host link.
#include <set>

#include "tests/keys/loop.h"
#include "tlm/core/capabilities.h"

namespace heddle::test {
namespace {

const Loop kNothing{.steps = 0, .rounds = 1};

/// 80 values that are all live at once.
Loop register_hungry() {
  Loop loop{.step = "ld.volatile.global.u32 %v$, [%base];", .setup = ".reg .u32 %v<80>;", .steps = 80, .rounds = 1};
  for (int i = 0; i < 80; ++i) loop.round += "st.volatile.global.u32 [%base], %v" + std::to_string(i) + ";";
  return loop;
}

/// Blocks that only sleep take as long as they need waves.
Measure waves(unsigned threads, unsigned shared_bytes = 0, const std::string& setup = "") {
  return each_step({.step = "nanosleep.u32 5000;",
                    .threads = threads,
                    .blocks = 112,
                    .setup = setup,
                    .steps = 1,
                    .rounds = 1,
                    .shared_bytes = shared_bytes});
}

template <class Attempt>
bool succeeds(Attempt attempt) {
  try {
    attempt();
    return true;
  } catch (const DeviceError&) {
    return false;
  }
}

/// The greatest number below `bound` with which `shape` makes a launch that runs.
Measure largest_launch(const std::function<void(LaunchOptions&, unsigned)>& shape, unsigned bound = 2048,
                       const Loop& loop = kNothing) {
  return [=](const Words& settings) {
    Simulator gpu(load_config("h100", settings));
    const DeviceAddress memory = prepare(gpu, loop);
    unsigned largest = 0;
    for (unsigned step = bound / 2; step != 0; step /= 2) {
      LaunchOptions options{};
      shape(options, largest + step);
      if (succeeds([&] { gpu.launch("loop", options, memory, 1U, 0U); })) largest += step;
    }
    return largest;
  };
}

double mebibytes_to_be_had(const Words& settings) {
  Simulator gpu(load_config("h100", settings));
  double count = 0;
  while (succeeds([&] { static_cast<void>(gpu.allocate(4 << 20)); })) count += 4;
  return count;
}

double launches_with_512_bytes_of_arguments(const Words& settings) {
  Simulator gpu(load_config("h100", settings));
  return succeeds([&] {
    gpu.load_ptx(".version 8.0\n.target sm_80\n.address_size 64\n.entry wide(.param .b8 bytes[512]) { ret; }");
    gpu.launch("wide", {}, std::array<char, 512>{});
  });
}

double sms_that_four_lone_blocks_use(const Words& settings) {
  Simulator gpu(load_config("h100", settings));
  const DeviceAddress memory = prepare(gpu, kNothing);
  std::set<std::vector<uint32_t>> placements;
  for (int i = 0; i < 4; ++i) placements.insert(launch(gpu, kNothing, memory).blocks_by_sm);
  return static_cast<double>(placements.size());
}

/// Of a grid of eight.
Measure sm_of_block(unsigned block) {
  return [=](const Words& settings) -> double {
    Simulator gpu(load_config("h100", settings));
    const DeviceAddress memory = gpu.allocate(8 * sizeof(uint32_t));
    gpu.load_ptx(R"(.version 8.0
.target sm_80
.address_size 64
.entry note(.param .u64 out) {
  .reg .u32 %r; .reg .u64 %a;
  ld.param.u64 %a, [out]; mov.u32 %r, %ctaid.x; mad.wide.u32 %a, %r, 4, %a;
  mov.u32 %r, %smid; st.global.u32 [%a], %r; ret;
})");
    LaunchOptions options{};
    options.grid.x = 8;
    gpu.launch("note", options, memory);
    return gpu.download<uint32_t>(memory, 8).at(block);
  };
}

double blocks_leave_their_order(const Words& settings) {
  return sm_of_block(0)(settings) != 0 || sm_of_block(1)(settings) != 1 ? 1 : 0;
}

Measure active_clusters(unsigned blocks) {
  return [=](const Words& settings) -> double {
    return max_active_clusters(model::capabilities_of(load_config("h100", settings)), {.threads = 32}, blocks);
  };
}

Measure copy_nanoseconds(size_t bytes) {
  return [=](const Words& settings) {
    const Config config = load_config("h100", settings);
    Simulator gpu(config);
    static_cast<void>(gpu.upload(std::vector<char>(bytes)));
    return static_cast<double>(gpu.copies().back().end_cycle - gpu.copies().back().start_cycle) * 1000 /
           config.clock_mhz;
  };
}

Measure launch_on_core(const std::string& part) {
  return [=](const Words& settings) -> double {
    Words options{"--config", "h100", "--firmware", "rv32"};
    for (const std::string& setting : settings) options.insert(options.end(), {"--set", setting});
    return run_program(source_path("tests/keys/data/host.cu"), options, {"architecture"}).kernel().at(part);
  };
}

double nanoseconds_of_a_multiply_add(const Words& settings) {
  return each_step({"fma.rn.f32 %f0, %f0, %f0, %f0;"})(settings) * 1000 / load_config("h100", settings).clock_mhz;
}

}  // namespace

std::vector<Effect> launch_effects() {
  const Figure read_bytes = counter(&model::Counters::dram_read_bytes);
  const Loop cold{.step = "fma.rn.f32 %f0, %f0, %f0, %f0;", .cold = true};
  const auto threads = [](LaunchOptions& options, unsigned n) { options.block.x = n; };
  const Measure largest_shared =
      largest_launch([](LaunchOptions& options, unsigned n) { options.dynamic_shared_bytes = 1024 * n; });
  const Measure four_sms_reading = each_step(stream({.access = kL2Load, .blocks = 4}));
  const Measure matrix_time =
      each_step({"mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%f0, %f1, %f2, %f3}, {%r0, %r1}, {%r2}, {%f0, %f1, "
                 "%f2, %f3};"},
                [](const KernelRecord& record) { return static_cast<double>(record.duration()); });
  const Words one_clock{"gpu.clock_mhz=1000", "firmware.clock_mhz=1000"};
  return {
      {"gpu.name", "a", "abcdef", host_program("name_length"), adds(5)},
      {"gpu.compute_capability", "70", "80", host_program("architecture"), adds(100)},
      {"gpu.sms", "1", "4", each_step({"fma.rn.f32 %f#, %f#, %f#, %f#;", 1024, 4}), times(0.25)},
      {"gpu.clusters",
       "1",
       "4",
       four_sms_reading,
       times(0.25),
       {"gpu.sms=4", "interconnect.ports_per_cluster=1", "interconnect.response_width=32"}},
      {"gpu.clock_mhz", "1000", "2000", nanoseconds_of_a_multiply_add, times(0.5)},
      {"gpu.tensor_clock_percent", "100", "50", matrix_time, times(2)},
      {"gpu.memory_mib", "64", "128", mebibytes_to_be_had, adds(64)},
      {"gpu.concurrent_kernels", "1", "4", host_program("four_streams"), times(0.25)},
      {"gpu.copy_engines", "1", "2", host_program("copies_both_ways"), times(0.5)},
      {"gpu.launch_overhead", "1000", "3000", whole(kNothing), adds(2000)},
      {"gpu.graph_launch_overhead", "1000", "3000", whole({.steps = 0, .rounds = 1, .from_graph = true}), adds(2000)},
      {"gpu.launch_bytes", "0", "4096", whole(cold, read_bytes), adds(4096)},
      {"gpu.dispatch_interval", "200", "300", whole({.blocks = 33, .steps = 0, .rounds = 1}), adds(32 * 100)},
      {"gpu.placement_policy", "most_room", "round_robin", sms_that_four_lone_blocks_use, adds(3), {"gpu.sms=4"}},
      {"gpu.dispatch_groups", "[]", "[1, 3]", sm_of_block(4), adds(1), {"gpu.sms=4"}},
      {"gpu.first_group_interval", "1", "3", sm_of_block(1), adds(1), {"gpu.sms=4", "gpu.dispatch_groups=[1, 3]"}},
      {"gpu.placement_seed", "0", "1", blocks_leave_their_order, adds(1), {"gpu.sms=8", "gpu.dispatch_groups=[]"}},

      {"gpu.cluster_groups", "[2, 6]", "[4, 4]", active_clusters(4), adds(4), {"gpu.sms=8"}},
      {"launch.max_cluster_blocks", "2", "4", active_clusters(4), adds(8), {"gpu.sms=4"}},
      {"sm.max_clustered_blocks", "4", "8", active_clusters(2), times(2), {"gpu.sms=4"}},
      {"launch.max_threads_per_block", "256", "512", largest_launch(threads), adds(256)},
      {"launch.max_block_z", "8", "16", largest_launch([](auto& options, unsigned n) { options.block.z = n; }),
       adds(8)},
      {"launch.max_grid_x", "8", "16", largest_launch([](auto& options, unsigned n) { options.grid.x = n; }), adds(8)},
      {"launch.max_grid_y", "8", "16", largest_launch([](auto& options, unsigned n) { options.grid.y = n; }), adds(8)},
      {"launch.max_grid_z", "8", "16", largest_launch([](auto& options, unsigned n) { options.grid.z = n; }), adds(8)},
      {"launch.max_registers_per_thread", "32", "64",
       whole(register_hungry(), [](const KernelRecord& record) { return record.registers_per_thread; }), adds(32)},
      {"launch.max_registers_per_block",
       "16384",
       "32768",
       largest_launch(threads, 2048, register_hungry()),
       adds(256),
       {"launch.max_registers_per_thread=64"}},
      {"launch.max_shared_per_block", "16K", "32K", largest_shared, adds(16), {"launch.shared_opt_in=false"}},
      {"launch.shared_opt_in", "false", "true", largest_shared, adds(227 - 48)},
      {"launch.max_parameter_bytes", "256", "512", launches_with_512_bytes_of_arguments, adds(1)},

      {"firmware.clock_mhz", "1000", "2000", launch_on_core("launch_firmware_cycles"), times(0.5)},
      // The doorbell is the one register that the firmware writes before a launch starts.
      {"firmware.mmio_cycles", "20", "2020", launch_on_core("launch_firmware_cycles"), adds(2000), one_clock},
      {"firmware.dma_cycles", "50", "150", launch_on_core("launch_fetch_cycles"), adds(4 * 100), one_clock},

      {"sm.max_threads", "1024", "2048", waves(256), times(0.5)},
      {"sm.max_blocks", "4", "8", waves(32), times(0.5)},
      {"sm.registers", "16384", "32768", waves(128), times(0.5), {"sm.register_unit=1024"}},
      {"sm.register_unit", "1024", "2048", waves(128), times(2)},
      {"sm.register_allocation", "per_warp", "per_block", waves(128), times(0.25), {"sm.register_unit=4096"}},
      {"sm.warp_granularity", "1", "4", waves(32), times(7.0 / 4), {"sm.registers=7168", "sm.register_unit=1024"}},
      {"sm.barriers", "16", "64", waves(32, 0, "bar.sync 7;"), times(0.25)},
      {"sm.shared_memory.bytes", "64K", "128K", waves(32, 15 * 1024), times(0.5)},
      {"sm.shared_memory.unit", "2048", "4096", waves(32, 1024), times(2), {"sm.shared_memory.bytes=32K"}},
      {"sm.shared_memory.reserved", "1024", "3072", waves(32, 1024), times(2), {"sm.shared_memory.bytes=32K"}},

      {"sm.block_start_latency", "70", "570", whole(kNothing), adds(500), {"sm.cold_start_latency=0"}},
      {"sm.warp_start_interval",
       "10",
       "30",
       whole({.threads = 1024, .steps = 0, .rounds = 1}),
       adds(31 * 20),
       {"sm.cold_start_latency=0"}},
      {"sm.cold_start_latency", "300", "800", whole(kNothing), adds(500)},
      {"sm.instruction_bytes", "8", "16", whole(cold, read_bytes), times(2), {"gpu.launch_bytes=0"}},
      {"sm.fetch_interval", "10", "20", whole({.step = cold.step, .steps = 400, .rounds = 1}), adds(400 * 10)},
      {"sm.translation_latency", "400", "900", whole(chase("ld.global", 4, 1)), adds(500)},

      {"pcie.bandwidth", "10", "20", copy_nanoseconds(4 << 20), times(0.5)},
      {"pcie.latency_ns", "1000", "3000", copy_nanoseconds(4), adds(2000)},
      {"pcie.copy_overhead_ns", "1000", "3000", copy_nanoseconds(4), adds(2000)},
      // The one key whose meaning is that it changes nothing.
      {"simulation.quantum", "3", "100", four_sms_reading, adds(0), {"gpu.sms=4"}},
  };
}

}  // namespace heddle::test
