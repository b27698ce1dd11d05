// The rules of docs/energy.md, on counts that are made up.
#include <gmock/gmock.h>

#include "configs/load.h"
#include "configs/presets.h"
#include "configs/schema.h"
#include "tools/report/energy.h"
#include "tools/report/metrics.h"
#include "tools/report/wording.h"

namespace heddle::test {
namespace {

using Settings = std::vector<std::string>;
constexpr double kSecond = 1e9;

/// 10^12 of every count, so that a picojoule each is a joule.
model::KernelRecord busy_launch() {
  model::KernelRecord work;
  for (const report::CounterSpec& counter : report::counter_specs()) work.counters.*counter.member = 1'000'000'000'000;
  return work;
}

double part_of(const report::Energy& energy, const std::string& unit) {
  return std::map(energy.by_unit.begin(), energy.by_unit.end()).at(unit);
}

double dynamic_joules(const std::string& unit, const Settings& settings = {}) {
  const Config config = load_config("h100", settings);
  return part_of(report::EnergyModel(config).of(busy_launch(), 0), unit);
}

double static_watts(const std::string& unit, const Settings& settings = {}) {
  const Config config = load_config("h100", settings);
  return part_of(report::EnergyModel(config).of({}, kSecond), unit);
}

TEST(EnergyRules, AUnitSpendsItsCountsTimesItsKeysAndItsStaticPowerForAsLongAsItRuns) {
  const Config config = load_config("h100", {"energy.l2.sector_pj=200", "energy.l2.mib_watts=0.5"});
  const report::EnergyModel model(config);
  EXPECT_DOUBLE_EQ(part_of(model.of(busy_launch(), 2 * kSecond), "l2"), 200 + 2 * 0.5 * 50);
  EXPECT_DOUBLE_EQ(part_of(model.of(busy_launch(), kSecond), "l2"), 200 + 0.5 * 50);
  const Config fitted = load_config("h100");
  const report::Energy idle = report::EnergyModel(fitted).of({}, 2 * kSecond);
  EXPECT_DOUBLE_EQ(idle.static_joules, idle.joules());
  EXPECT_NEAR(idle.watts(), 128, 3);  // What the board drew while one warp slept.
}

TEST(EnergyRules, FourTimesTheArrayCostsTwiceAsMuchToAccessAndLeaksFourTimesAsMuch) {
  const std::vector<std::pair<std::string, Settings>> larger = {
      {"l2", {"l2.bytes=200M"}},
      {"registers", {"sm.registers=262144"}},
      {"fetch", {"sm.instruction_cache.bytes=128K"}},
      {"shared", {"sm.shared_memory.bytes=912K", "sm.l1.unified_bytes=1M"}},
      {"l1", {"sm.shared_memory.bytes=912K", "sm.l1.unified_bytes=1M"}}};
  for (const auto& [unit, settings] : larger) {
    EXPECT_DOUBLE_EQ(dynamic_joules(unit, settings), 2 * dynamic_joules(unit)) << unit;
    EXPECT_DOUBLE_EQ(static_watts(unit, settings), 4 * static_watts(unit)) << unit;
    EXPECT_EQ(dynamic_joules("execute", settings), dynamic_joules("execute")) << unit;
  }
}

TEST(EnergyRules, AStructuresShareGoesWithItsEntriesIfItIsSearchedAndWithTheirRootIfItIsIndexed) {
  struct Case {
    std::string unit, event, setting;
    double factor;
  };
  const std::vector<Case> cases = {{"issue", "instruction", "sm.pending_results=16", 0.8 + 0.2 / 4},
                                   {"fetch", "instruction", "sm.instruction_buffer.entries=12", 0.9 + 0.1 * 2},
                                   {"registers", "access", "sm.operand_collectors=8", 0.9 + 0.1 * 4},
                                   {"lsu", "request", "sm.lsu.queue=64", 0.9 + 0.1 * 2},
                                   {"lsu", "shared_request", "sm.lsu.queue=4", 0.75 + 0.25 / 2},
                                   {"lsu", "request", "sm.tlb.entries=64", 0.95 + 0.05 * 4},
                                   {"lsu", "request", "sm.tlb.level2_entries=1024", 0.99 + 0.01 / 2},
                                   {"l1", "sector", "sm.l1.ways=3", 0.9 + 0.1 / 2},
                                   {"l1", "sector", "sm.l1.outstanding_misses=768", 0.95 + 0.05 * 2},
                                   {"l1", "sector", "sm.l1.write_buffer_lines=0", 0.98},
                                   {"l1", "sector", "sm.l1.queue=104", 0.98 + 0.02 / 2},
                                   {"shared", "wavefront", "sm.shared_memory.banks=64", 0.8 + 0.2 * 2},
                                   {"crossbar", "byte", "interconnect.queue_depth=6", 0.9 + 0.1 / 2},
                                   {"l2", "sector", "l2.ways=32", 0.9 + 0.1 * 2}};
  for (const auto& [unit, event, setting, factor] : cases) {
    const std::string key = "energy." + unit + "." + event + "_pj";
    const Config config = load_config("h100", {setting});
    const report::EnergyModel model(config);
    const auto found = std::ranges::find(model.events(), key, &report::EnergyModel::Event::key);
    ASSERT_NE(found, model.events().end()) << key;
    EXPECT_NEAR(found->picojoules / std::get<double>(config.added.at(key)), factor, 1e-12) << setting;
  }
  EXPECT_NEAR(static_watts("issue", {"sm.pending_results=16"}) / static_watts("issue"), 0.8 + 0.2 / 4, 1e-12);
}

TEST(EnergyRules, TheFittedBoardHasTheReferenceSizeOfEveryStructure) {
  const Config config = load_config("h100");
  const report::EnergyModel model(config);
  for (const report::EnergyModel::Event& event : model.events())
    EXPECT_DOUBLE_EQ(event.picojoules, std::get<double>(config.added.at(event.key))) << event.key;
}

TEST(EnergyRules, MoreSmsLeakMoreAndLengthenTheCrossbar) {
  for (const char* unit : {"issue", "fetch", "registers", "execute", "tensor", "l1", "shared"})
    EXPECT_DOUBLE_EQ(static_watts(unit, {"gpu.sms=264"}), 2 * static_watts(unit)) << unit;
  for (const char* unit : {"board", "l2", "dram"})
    EXPECT_EQ(static_watts(unit, {"gpu.sms=264"}), static_watts(unit)) << unit;
  const Settings only_bytes = {"energy.crossbar.byte_pj=10", "energy.crossbar.cluster_flit_pj=0", "gpu.sms=33"};
  EXPECT_DOUBLE_EQ(dynamic_joules("crossbar", only_bytes), 5);
}

TEST(EnergyRules, EachClockSetsItsOwnVoltageWhoseSquareCounts) {
  const auto scale = [](const std::string& unit, const Settings& settings) {
    EXPECT_NEAR(static_watts(unit, settings) / static_watts(unit),
                dynamic_joules(unit, settings) / dynamic_joules(unit), 1e-12);
    return dynamic_joules(unit, settings) / dynamic_joules(unit);
  };
  const std::string slower = "gpu.clock_mhz=1584";  // By 20%, so the voltage by 15%.
  EXPECT_NEAR(scale("execute", {slower}), 0.85 * 0.85, 1e-12);
  EXPECT_NEAR(scale("execute", {slower, "energy.voltage_slope=1"}), 0.8 * 0.8, 1e-12);
  EXPECT_NEAR(scale("execute", {slower, "energy.least_voltage_percent=90"}), 0.9 * 0.9, 1e-12);
  EXPECT_NEAR(scale("execute", {slower, "energy.nominal_mhz=1584"}), 1, 1e-12);
  EXPECT_NEAR(scale("execute", {"energy.voltage_percent=50"}), 0.25, 1e-12);
  EXPECT_NEAR(scale("execute", {"energy.process_scale=3"}), 3, 1e-12);
  EXPECT_NEAR(scale("l2", {slower}), 1, 1e-12);
  EXPECT_NEAR(scale("l2", {slower, "energy.nominal_l2_mhz=0"}), 0.85 * 0.85, 1e-12);
  EXPECT_NEAR(scale("l2", {"l2.clock_mhz=3416"}), 1.75 * 1.75, 1e-12);
  EXPECT_NEAR(scale("dram", {slower, "energy.voltage_percent=50", "energy.process_scale=3"}), 1, 1e-12);
}

TEST(EnergyRules, EveryEnergyKeyMovesItsOwnUnitAloneAndNamesRealCounters) {
  const Config usual = load_config("h100");
  const report::EnergyModel model(usual);
  for (const report::EnergyModel::Event& event : model.events())
    EXPECT_EQ(event.members.size(), event.counters.size()) << event.key;
  const report::Energy before = model.of(busy_launch(), kSecond);
  ASSERT_FALSE(usual.added.empty());
  for (const auto& [key, value] : usual.added) {
    Config changed = usual;
    changed.added[key] = 2 * std::get<double>(value);
    const report::Energy after = report::EnergyModel(changed).of(busy_launch(), kSecond);
    for (const auto& [unit, joules] : before.by_unit)
      EXPECT_EQ(part_of(after, unit) > joules, key.starts_with("energy." + unit + ".")) << key << " and " << unit;
  }
}

TEST(EnergyRules, EachPresetsChipDrawsTheSameShareOfItsRatedPowerAtThePeakOfFp32) {
  const std::vector<double> rated_watts = {185, 236, 250, 160, 150, 170, 225, 165, 300, 400, 700, 700};
  for (size_t i = 0; i < presets().size(); ++i) {
    const Config config = load_config(std::string(presets()[i].name));
    model::KernelRecord work;
    model::Counters& counts = work.counters;
    counts.sm_active_cycles = uint64_t{config.sms} * config.clock_mhz * 1'000'000;
    counts.fp32_operations = counts.sm_active_cycles * config.sp_lanes;
    counts.warp_instructions = counts.fp32_operations / 32;
    counts.register_lane_accesses = 4 * counts.fp32_operations;
    const report::Energy energy = report::EnergyModel(config).of(work, kSecond);
    const double chip = energy.joules() - part_of(energy, "board") - part_of(energy, "dram");
    EXPECT_NEAR(chip / rated_watts.at(i), 0.635, 0.01) << config.name;
    EXPECT_EQ(config.energy_fitted, presets()[i].name == "h100");
    EXPECT_EQ(config.energy_nominal_mhz, config.clock_mhz) << config.name;
    EXPECT_EQ(config.energy_nominal_l2_mhz, config.l2_clock_mhz) << config.name;
  }
}

TEST(EnergyRules, JoulesAreWrittenWithThreeDigits) {
  EXPECT_EQ(report::in_joules(1.234e-3), "1.23 mJ");
  EXPECT_EQ(report::in_joules(0.9999e-3), "1 mJ");
  EXPECT_EQ(report::in_joules(0.999e-3), "999 uJ");
  EXPECT_EQ(report::in_joules(1234), "1234 J");
}

}  // namespace
}  // namespace heddle::test
