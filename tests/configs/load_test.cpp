#include "configs/load.h"

#include <gmock/gmock.h>

#include "configs/presets.h"
#include "configs/resolved.h"
#include "configs/schema.h"
#include "configs/text.h"
#include "tests/support/scratch.h"

namespace heddle {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::string complaint(const std::string& source, const std::vector<std::string>& overrides = {}) {
  try {
    (void)load_config(source, overrides);
  } catch (const ConfigError& error) {
    return error.what();
  }
  return "accepted";
}

std::string file_complaint(std::string_view text) { return complaint(test::Scratch().write("my.toml", text)); }

std::vector<std::string> values_of(const Config& config) {
  std::vector<std::string> values;
  for (const ParameterSpec& spec : parameter_specs()) values.push_back(format_value(config, spec));
  return values;
}

TEST(Presets, NeedNoAdjustmentAndGiveEveryFiguresSource) {
  ASSERT_EQ(presets().size(), 12U);
  for (const Preset& preset : presets()) {
    const ResolvedConfig resolved = resolve_config(std::string(preset.name));
    EXPECT_THAT(resolved.adjustments, IsEmpty()) << preset.name;
    for (const Origin& origin : resolved.origins) {
      EXPECT_THAT(origin.provenance, ContainsRegex("^(published|measured|fitted|estimated|derived)")) << origin.place;
    }
  }
}

TEST(Presets, HaveThePublishedPeakBandwidth) {
  const std::vector<double> gigabytes_per_second = {86.4, 141.7, 177.4, 115.2, 144.2, 192.3,
                                                    208,  224,   898,   1555,  3352,  4814};
  for (size_t i = 0; i < presets().size(); ++i) {
    const Config config = load_config(std::string(presets()[i].name));
    EXPECT_NEAR(config.dram_channels * config.dram_channel_bits / 8000.0 * config.dram_data_rate,
                gigabytes_per_second[i], 0.5)
        << config.name;
  }
}

TEST(Presets, LoadAgainFromWhatShowPrints) {
  for (const Preset& preset : presets()) {
    const ResolvedConfig resolved = resolve_config(std::string(preset.name), {R"(gpu.name=a "b" \c)"});
    EXPECT_EQ(values_of(resolve_config_text(to_toml(resolved), "shown.toml").config), values_of(resolved.config));
  }
}

TEST(Presets, AnswerToTheNameOnTheBox) {
  for (const char* name : {"GTX 660 Ti", "gtx-660-ti", "NVIDIA GeForce GTX 660 Ti"}) {
    EXPECT_EQ(load_config(name).name, "GeForce GTX 660 Ti");
  }
}

TEST(ConfigFile, ExtendsAPresetThroughAnotherFile) {
  test::Scratch scratch;
  scratch.write("base/wide.toml", "extends = 'k20'\n[gpu]\nsms = 20\n[sm]\nschedulers = 2\n");
  const Config config = load_config(scratch.write("top.toml", "extends = 'base/wide.toml'\nsm.schedulers = 3\n"));
  EXPECT_EQ(config.compute_capability, 35U);
  EXPECT_EQ(config.sms, 20U);
  EXPECT_EQ(config.schedulers, 3U);
}

TEST(ConfigFile, MayBeSavedOnWindows) {
  const auto text = "\357\273\277extends = \"GTX 480\"\r\n[sm.shared_memory]\r\nbytes = \"32KB\"\r\n";
  EXPECT_EQ(resolve_config_text(text, "my.toml").config.shared_bytes, 32768U);
}

TEST(ConfigValues, TakeUnits) {
  for (const std::string size : {"49152", "48KB", "48 KiB", "48k", "0.046875 MB", "49152 bytes"}) {
    EXPECT_EQ(load_config("v100", {"sm.shared_memory.bytes=" + size}).shared_bytes, 49152U) << size;
  }
  EXPECT_EQ(load_config("v100", {"gpu.memory_mib=2 GB"}).memory_mib, 2048U);
  EXPECT_EQ(load_config("v100", {"gpu.clock_mhz=1.98 GHz"}).clock_mhz, 1980U);
  EXPECT_THAT(load_config("v100", {"sm.shared_memory.carveouts=32K, 0"}).shared_carveouts, ElementsAre(0, 32768));
}

TEST(ConfigErrors, NameThePlaceAndTheNearestName) {
  EXPECT_THAT(file_complaint("extends = 'k20'\n[sm]\nshedulers = 2\n"),
              HasSubstr("my.toml:3: unknown key 'sm.shedulers'; did you mean 'sm.schedulers'?"));
  EXPECT_THAT(file_complaint("\nextends = 'gtx48'\n"),
              HasSubstr("my.toml:2: unknown preset 'gtx48'; did you mean 'gtx480'?"));
  EXPECT_THAT(complaint("k20", {"sm.banks=8"}), HasSubstr("did you mean 'sm.shared_memory.banks'?"));
  EXPECT_THAT(complaint("k20", {"sm.scheduler_policy=twolevel"}), HasSubstr("did you mean 'two_level'?"));
}

TEST(ConfigErrors, NameTheBrokenRule) {
  for (const std::string value : {"0", "4097", "-1", "2.5", "many", "4 cycles", "nan", "1,5", ""}) {
    EXPECT_THAT(complaint("k20", {"gpu.sms=" + value}), HasSubstr("must be an integer from 1 to 4096")) << value;
  }
  EXPECT_THAT(complaint("k20", {"dram.hashed=maybe"}), HasSubstr("true or false"));
  EXPECT_THAT(complaint("k20", {"sm.shared_memory.banks=24"}), HasSubstr("is 24, but must be a power of two"));
  EXPECT_THAT(complaint("k20", {"dram.row_piece_bytes=384"}), HasSubstr("is 384, but must be a power of two"));
  EXPECT_THAT(complaint("k20", {"sm.max_threads=1000"}), HasSubstr("multiple of 32"));
  EXPECT_THAT(complaint("k20", {"gpu.sms=2", "gpu.clusters=3"}), HasSubstr("can be at most 2 (gpu.sms)"));
  EXPECT_THAT(complaint("k20", {"gpu.sms=4096", "sm.registers=4194304"}), HasSubstr("limit of 4 GiB"));
  EXPECT_THAT(complaint("k20", {"gpu.sms"}), HasSubstr("expected KEY=VALUE"));
}

TEST(ConfigErrors, RefuseMoreCarveoutsThanTheDeviceCanReport) {
  std::string sizes = "sm.shared_memory.carveouts=0";
  for (int kibibytes = 1; kibibytes < 16; ++kibibytes) sizes += "," + std::to_string(1024 * kibibytes);
  EXPECT_EQ(load_config("h100", {sizes}).shared_carveouts.size(), 16U);
  EXPECT_THAT(complaint("h100", {sizes + ",16K"}), HasSubstr("has 17 entries, but can have at most 16"));
}

TEST(ConfigErrors, ExplainAFileThatCannotBeRead) {
  EXPECT_THAT(complaint("absent.toml"), HasSubstr("cannot read absent.toml: No such file"));
  EXPECT_THAT(file_complaint("[sm.l1]\nbytes = 48KB\n"), AllOf(HasSubstr("my.toml:2"), HasSubstr("bytes = \"48KB\"")));
  EXPECT_THAT(file_complaint("gpu.sms = 4\n"), HasSubstr("extends = \"h100\""));
  EXPECT_THAT(file_complaint("[gpu]\nextends = 'k20'\n"), HasSubstr("before any [section]"));
  EXPECT_THAT(file_complaint("extends = 'my.toml'\n"), HasSubstr("circle"));
  EXPECT_THAT(file_complaint(std::string("\xff\xfe[\0", 4)), HasSubstr("UTF-16"));
}

TEST(ConfigRules, DependentValuesFollowOneChangedKey) {
  EXPECT_EQ(load_config("h100", {"gpu.sms=5"}).clusters, 5U);
  EXPECT_EQ(load_config("h100", {"sm.max_threads=256"}).max_threads_per_block, 256U);
  EXPECT_EQ(load_config("h100", {"sm.registers=16K"}).max_registers_per_block, 16384U);

  const Config small = load_config("h100", {"sm.shared_memory.bytes=20KB"});
  EXPECT_EQ(small.max_shared_per_block, 19U * 1024);
  EXPECT_THAT(small.shared_carveouts, ElementsAre(0, 8192, 16384));
}

TEST(Totals, OneThatIsLeftAloneFollowsItsStages) {
  const Config slower = load_config("gtx480", {"sm.l1.latency=145"});
  const Config usual = load_config("gtx480");
  EXPECT_EQ(slower.l2_latency - usual.l2_latency, slower.l1_latency - usual.l1_latency);
  EXPECT_EQ(slower.dram_latency - usual.dram_latency, slower.l1_latency - usual.l1_latency);
  EXPECT_EQ(slower.l2_slice_latency, usual.l2_slice_latency);
  // 46 ns more, at 1.98 GHz.
  EXPECT_EQ(load_config("h100", {"dram.row_miss_ns=92"}).dram_latency, 562U + 91);
}

TEST(Totals, OneThatIsSetSizesItsLastStageAndThenThoseBefore) {
  const Config far = load_config("h100", {"l2.latency=400"});
  EXPECT_EQ(far.link_latency, 96U);
  EXPECT_NEAR(far.dram_latency, 562 + 116, 1);  // A slice takes whole cycles of its own clock.
  const ResolvedConfig near = resolve_config("h100", {"l2.latency=100"});
  EXPECT_EQ(near.config.l2_latency, 100U);
  EXPECT_THAT(near.adjustments, testing::Contains(AllOf(HasSubstr("interconnect.latency is now"), HasSubstr("= 100"))));
}

TEST(Totals, FewerLanesInAStagedSmAddTheirBeatsToALatencyThatIsLeftAlone) {
  const ResolvedConfig halved = resolve_config("g80", {"sm.sp_lanes=4"});
  EXPECT_EQ(halved.config.sp_latency, 20U + (8 - 4));
  EXPECT_EQ(halved.config.sfu_latency, 32U);
  EXPECT_THAT(halved.adjustments, testing::ElementsAre(HasSubstr("sm.sp_latency is now 24, not 20")));
  EXPECT_EQ(load_config("gtx480", {"sm.schedulers=4"}).sp_latency, 18U + (4 - 2));
  EXPECT_EQ(load_config("gtx480", {"sm.sp_lanes=8"}).sfu_latency, 18U + (8 - 2));

  EXPECT_EQ(load_config("g80", {"sm.sp_lanes=16"}).sp_latency, 20U);
  EXPECT_EQ(load_config("g80", {"sm.sp_lanes=4", "sm.sp_latency=20"}).sp_latency, 20U);
  EXPECT_EQ(load_config("g80", {"sm.sp_lanes=4", "sm.staged=false"}).sp_latency, 20U);
}

TEST(Totals, OneThatCannotBeMetIsRefusedWithTheLeastThatFits) {
  for (const auto& [total, stages] : {std::pair("l2.latency", "interconnect.latency=95,sm.l1.latency=33"),
                                      std::pair("dram.latency", "l2.latency=271,dram.row_miss_ns=46")}) {
    const auto with = [total = total, stages = stages](int cycles) {
      std::vector<std::string> settings = split(stages, ',');
      settings.push_back(total + ("=" + std::to_string(cycles)));
      return complaint("h100", settings);
    };
    const std::string refusal = with(100);
    const std::string rule = "must be at least ";
    ASSERT_THAT(refusal, AllOf(HasSubstr(total), HasSubstr(rule)));
    const int least = std::stoi(refusal.substr(refusal.find(rule) + rule.size()));
    EXPECT_EQ(with(least), "accepted");
    EXPECT_THAT(with(least - 1), HasSubstr(rule));
  }
}

TEST(Totals, MemoryKeepsItsTimeWhenTheShaderClockChanges) {
  for (const Preset& preset : presets()) {
    const Config usual = load_config(std::string(preset.name));
    const Config fast = load_config(std::string(preset.name), {"gpu.clock_mhz=" + std::to_string(2 * usual.clock_mhz)});
    EXPECT_EQ(fast.l2_clock_mhz, usual.l2_clock_mhz) << preset.name;
    EXPECT_NEAR(fast.dram_latency - fast.l1_latency, 2.0 * (usual.dram_latency - usual.l1_latency), 3) << preset.name;
  }
}

TEST(Totals, EveryStageMayGoToEitherEndOfItsRange) {
  for (const Preset& preset : presets()) {
    for (const std::string key : {"sm.l1.latency", "interconnect.latency", "l2.slice_latency", "dram.row_miss_ns"}) {
      const ParameterSpec& spec = parameter_specs()[parameter_index(key)];
      for (const double end : {spec.least, spec.most}) {
        const std::string value = std::to_string(static_cast<int>(end));
        const Config config = load_config(std::string(preset.name), {key + "=" += value});
        EXPECT_EQ(std::stod(format_value(config, spec)), end);
        EXPECT_LT(config.l1_latency + 2 * config.link_latency, config.l2_latency);
        EXPECT_LT(config.l2_latency, config.dram_latency);
      }
    }
  }
}

TEST(ConfigSchema, TakesANewPolicyName) {
  ASSERT_THAT(complaint("k20", {"sm.scheduler_policy=lottery"}), HasSubstr("must be one of"));
  add_choice("sm.scheduler_policy", "lottery");
  EXPECT_EQ(load_config("k20", {"sm.scheduler_policy=lottery"}).scheduler_policy, "lottery");
}

}  // namespace
}  // namespace heddle
