#include "tests/tools/cli/tools.h"

namespace heddle::test {
namespace {

std::string study(const std::string& name) { return source_path("examples/plugins/" + name + ".cpp"); }

/// On two SMs of a gtx480, unless the settings say otherwise.
Outcome with_plugin(const std::string& plugin, const Words& settings, const std::string& program = "matmul",
                    const Words& arguments = {"48"}, Words options = {}) {
  options.insert(options.end(), {"--config", "gtx480", "--set", "gpu.sms=2"});
  if (!plugin.empty()) options.insert(options.end(), {"--plugin", plugin});
  for (const std::string& setting : settings) options.insert(options.end(), {"--set", setting});
  return run_program(example(program), options, arguments);
}

double figure_of(const Outcome& outcome, const std::string& key = "cycles") {
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return outcome.kernel().at(key);
}

TEST(Plugin, AddsAPolicyThatTheSchedulersUse) {
  const auto cycles_with = [](const std::string& policy) {
    const Outcome outcome =
        run_program(example("matmul"),
                    {"--config", "gtx480", "--set", "gpu.sms=1", "--set", "sm.scheduler_policy=" + policy, "--plugin",
                     source_path("examples/plugins/fewest_issued.cpp")},
                    {"48"});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.kernel()["cycles"];
  };
  EXPECT_NE(cycles_with("fewest_issued"), cycles_with("greedy_then_oldest"));
  expect_refusal(run_heddle({"run", "--plugin", "absent.so", example("matmul")}), "cannot load the plugin");
}

TEST(Plugin, APolicyThatBreaksItsContractIsBlamedByName) {
  for (const auto& [key, policy, fault] : {std::array{"sm.scheduler_policy", "out_of_range", "warp 64"},
                                           {"sm.scheduler_policy", "not_a_candidate", "not among the candidates"},
                                           {"sm.scheduler_policy", "throws", "pick() threw: no idea"},
                                           {"sm.scheduler_policy", "starves", "starves every warp"},
                                           {"gpu.placement_policy", "places_nothing", "starves every block"},
                                           {"gpu.placement_policy", "no_such_sm", "SM 99"},
                                           {"sm.shared_memory.bank_map", "one_bank", "two words of row 0"},
                                           {"sm.l1.policy", "no_such_set", "set_of() returned"},
                                           {"l2.policy", "no_such_set", "set_of() returned"},
                                           {"l2.policy", "cannot_be_made", "not today"},
                                           {"sm.lsu.prefetcher", "no_sectors", "do not exist"},
                                           {"dram.address_map", "no_such_slice", "home_of() returned 999"},
                                           {"dram.scheduler", "idle_bank", "not ready"}}) {
    const Outcome outcome = with_plugin(data_path("bad_policies.cpp"), {std::string(key) + "=" + policy}, "matmul",
                                        {"48"}, {"--cold-caches"});
    expect_refusal(outcome, std::string("'") + policy + "' failed");
    EXPECT_THAT(outcome.err, HasSubstr(fault));
  }
}

TEST(Plugin, AnyOtherMistakeNamesTheFile) {
  for (const auto& [mistake, fault] : {std::pair("watcher", "issued() threw: not today"),
                                       {"taken_policy", "'two_level' exists already"},
                                       {"taken_key", "clashes with gpu.sms"},
                                       {"bad_default", "not 'many'"},
                                       {"plain_counter", "with a dot"}}) {
    const Outcome outcome =
        run_command({"env", std::string("MISTAKE=") + mistake, heddle_path(), "run", "--compiler", "clang", "--config",
                     "g80", "--plugin", data_path("bad_policies.cpp"), example("matmul"), "--", "48"});
    expect_refusal(outcome, "bad_policies.cpp failed");
    EXPECT_THAT(outcome.err, HasSubstr(fault));
  }
}

TEST(Plugin, OneFromOtherHeadersIsNotRun) {
  Scratch scratch;
  const std::string source = scratch.write("old.cpp", R"(extern "C" void heddle_register() { __builtin_trap(); })");
  expect_refusal(with_plugin(source, {}), "old.cpp was compiled with the headers of another version");
}

TEST(Plugin, EachHookHasItsEffect) {
  const auto run = [](const std::string& setting) {
    return with_plugin(data_path("hooks.cpp"), {setting}, "vector_add", {"8192"}, {"--cold-caches"});
  };
  const Outcome throttled = run("gpu.placement_policy=one_block");
  EXPECT_THAT(throttled.kernel()["blocks_by_sm"], ElementsAre(0, 32));
  EXPECT_LE(figure_of(throttled, "achieved_occupancy_percent"), 100.0 * 256 / 1536);

  EXPECT_GE(figure_of(run("l2.policy=keep_nothing"), "dram_write_bytes"), 8192 * 4);
  EXPECT_EQ(figure_of(with_plugin(data_path("hooks.cpp"), {"sm.l1.policy=keep_nothing"}), "l1_hit_sectors"), 0);

  const Outcome ahead = run("sm.lsu.prefetcher=far_ahead");
  EXPECT_GT(figure_of(ahead, "prefetched_lines"), 256);
  EXPECT_EQ(32 * figure_of(ahead, "test.sectors"), 2 * 8192 * 4 + 128 * figure_of(ahead, "prefetched_lines"));

  EXPECT_GT(figure_of(run("dram.address_map=one_slice")), 1.1 * figure_of(run("dram.address_map=interleaved")));
  EXPECT_EQ(figure_of(run("dram.scheduler=counts_picks"), "test.picks"), 2 * 8192 * 4 / 128);
}

TEST(Plugin, AWatcherSeesEveryLaneAndChangesNothing) {
  const Outcome watched = with_plugin(data_path("hooks.cpp"), {});
  EXPECT_EQ(figure_of(watched, "test.lanes"), figure_of(watched, "thread_instructions"));
  EXPECT_EQ(figure_of(watched), figure_of(with_plugin("", {})));
}

TEST(Plugin, ItsKeysAndCountersWorkLikeAnyOther) {
  Scratch scratch;
  const std::string plugin = study("warp_limit");
  EXPECT_THAT(run_heddle({"config", "keys", "--plugin", plugin}).out,
              HasSubstr("warp_limit.warps: an integer from 1 to 64"));
  expect_refusal(with_plugin(plugin, {"warp_limit.warps=0"}), "warp_limit.warps must be");
  const std::string gpu =
      scratch.write("gpu.toml", "extends = 'gtx480'\nsm.scheduler_policy = 'warp_limit'\n[warp_limit]\nwarps = 3\n");
  EXPECT_THAT(run_heddle({"config", "show", gpu, "--plugin", plugin}).out, HasSubstr("[warp_limit]\nwarps = 3"));

  const Outcome sweep = run_heddle({"sweep", "--compiler", "clang", "--plugin", plugin, "--config", gpu, "--vary",
                                    "warp_limit.warps=1,64", "--rank-by", "warp_limit.refusals", "--out",
                                    scratch.path("out"), example("matmul"), "--", "48"});
  ASSERT_EQ(sweep.status, 0) << sweep.err;
  const std::string table = scratch.path("out/results.csv");
  EXPECT_THAT(column_of(table, "warp_limit.refusals"), ElementsAre(Not("0"), "0"));
  EXPECT_THAT(column_of(table, "rank"), ElementsAre("2", "1"));

  Words files;
  for (const std::string& folder : column_of(table, "folder"))
    files.push_back(scratch.path("out/" + folder + "/stats.json"));
  EXPECT_EQ(nlohmann::json::parse(read_text(files[1]))["config"]["warp_limit.warps"], 64);
  EXPECT_THAT(run_heddle({"compare", files[0], files[1]}).out, HasSubstr("warp_limit.refusals"));
  ASSERT_EQ(run_heddle({"report", files[0], "--out", scratch.path("page.html")}).status, 0);
  EXPECT_THAT(read_text(scratch.path("page.html")), HasSubstr("left a scheduler idle"));
}

TEST(Study, LimitingWarpsStopsThrashingAndCcwsFindsMostOfThatGain) {
  const auto thrash = [](const std::string& plugin, const Words& settings) {
    Words all{"gpu.sms=1"};
    all.insert(all.end(), settings.begin(), settings.end());
    return figure_of(with_plugin(plugin, all, "thrash", {}));
  };
  const double plain = thrash("", {"sm.scheduler_policy=greedy_then_oldest"});
  double best = plain;
  for (const std::string warps : {"1", "2", "3", "4", "6"})
    best = std::min(best, thrash(study("warp_limit"), {"sm.scheduler_policy=warp_limit", "warp_limit.warps=" + warps}));
  EXPECT_LT(best, plain / 2);
  EXPECT_GT(plain - thrash(study("ccws"), {"sm.scheduler_policy=ccws"}), 0.75 * (plain - best));
}

TEST(Study, CcwsLeavesAStreamingKernelAlone) {
  const auto stream = [](const std::string& policy) {
    return figure_of(with_plugin(study("ccws"), {"sm.scheduler_policy=" + policy}, "vector_add", {"100000"}));
  };
  EXPECT_LT(stream("ccws"), 1.03 * stream("greedy_then_oldest"));
}

TEST(Study, XorBanksDoWhatPaddingDoes) {
  const auto transpose = [](const std::string& map) {
    return with_plugin(study("xor_banks"), {"sm.shared_memory.bank_map=" + map}, "transpose", {"128"},
                       {"--cold-caches"});
  };
  const Outcome linear = transpose("linear");
  EXPECT_EQ(figure_of(linear, "shared_bank_conflicts"), 128 * 128 / 32 * 31);
  const Outcome swizzled = transpose("xor");
  EXPECT_EQ(figure_of(swizzled, "shared_bank_conflicts"), 0);
  EXPECT_NEAR(figure_of(swizzled) / linear.kernel(1)["cycles"].get<double>(), 1, 0.1);
}

TEST(Plugin, ATlmTargetTimesDeviceMemory) {
  // One warp, whose two loads go out together.
  const auto nanoseconds = [](const std::string& latency) {
    return figure_of(with_plugin(study("tlm_memory"), {"tlm_memory.latency_ns=" + latency}, "vector_add", {"32", "32"},
                                 {"--cold-caches"}),
                     "nanoseconds");
  };
  EXPECT_NEAR(nanoseconds("1100") - nanoseconds("100"), 1000, 5);
}

TEST(Plugin, ReplacesUnitsOfAnSm) {
  // One warp, in which each of these units has its turn once.
  const auto cycles = [](const std::string& setting) {
    return figure_of(with_plugin(data_path("units.cpp"), {setting}, "vector_add", {"32", "32"}));
  };
  EXPECT_EQ(cycles("units.fetch=3000") - cycles("units.fetch=2000"), 1000);
  EXPECT_EQ(cycles("units.adder=3000") - cycles("units.adder=2000"), 1000);
  EXPECT_EQ(cycles("units.l1_load=3000") - cycles("units.l1_load=2000"), 1000);
}

TEST(Tlb, ItsMissesAreAStallReason) {
  const auto run = [](const std::string& latency) {
    return with_plugin("", {"sm.translation_latency=" + latency}, "vector_add", {"32", "32"});
  };
  const auto cycles = [](const Outcome& outcome, const std::string& reason) {
    return figure_of(outcome, "stall_" + reason) * figure_of(outcome, "issue_cycles");
  };
  const Outcome quick = run("0");
  const Outcome slow = run("1000");
  EXPECT_EQ(cycles(quick, "tlb_miss"), 0);
  EXPECT_NEAR(cycles(slow, "tlb_miss"), 1000, 50);
  EXPECT_NEAR(cycles(slow, "long_scoreboard"), cycles(quick, "long_scoreboard"), 50);
}

TEST(Plugin, AProgramRunsInsideItsPlatform) {
  const auto copy_nanoseconds = [](const std::string& latency) {
    const Outcome run = with_plugin(study("own_soc"), {"own_soc.bridge_ns=" + latency}, "vector_add", {"1000"});
    EXPECT_THAT(run.out, HasSubstr("results are correct")) << run.err;
    const nlohmann::json& copy = run.stats.at("copies").at(0);
    return (copy["end_cycle"].get<double>() - copy["start_cycle"].get<double>()) * 1000 /
           run.stats["config"]["gpu.clock_mhz"].get<double>();
  };
  EXPECT_NEAR(copy_nanoseconds("1000") - copy_nanoseconds("0"), 1000, 5);
}

}  // namespace
}  // namespace heddle::test
