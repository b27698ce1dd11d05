// Every parameter of `h100` has a source, or a program whose recording is kept here.
#include <gtest/gtest.h>

#include <fstream>
#include <map>
#include <regex>

#include "configs/derived.h"
#include "configs/load.h"
#include "configs/resolved.h"
#include "configs/schema.h"
#include "tests/support/run_heddle.h"

namespace heddle::test {
namespace {

class H100KeySources : public testing::Test {
 protected:
  H100KeySources() {
    const ResolvedConfig resolved = resolve_config("h100");
    size_t index = 0;
    for (const ParameterSpec& parameter : parameter_specs()) {
      sources_[parameter.key] = resolved.origins.at(index++).provenance;
      visit_value(resolved.config, parameter, [&](const auto& value) { values_[parameter.key] = value; });
    }
  }

  /// A reading is of one key, or of a product such as `a * b`.
  static std::vector<std::string> keys_of(const std::string& reading) {
    const std::regex times(" \\* ");
    return {std::sregex_token_iterator(reading.begin(), reading.end(), times, -1), {}};
  }

  nlohmann::json recordings_ = nlohmann::json::parse(std::ifstream(source_path("tests/silicon/reference.json")));
  std::map<std::string, std::string> sources_;
  nlohmann::json values_;
};

TEST_F(H100KeySources, NoneIsAGuess) {
  const std::regex program("(micro|probe)_\\w+");
  for (const auto& [key, source] : sources_) {
    if (source.starts_with("published") || source.starts_with("derived")) continue;
    if (key.starts_with("energy.")) continue;  // They move no cycle, and docs/energy.md says which are assumed.
    EXPECT_TRUE(std::regex_search(source, program)) << key << ": " << source;
    // Only a probe reads a value directly. One that was tuned until a benchmark's cycles matched is fitted.
    EXPECT_TRUE(
        source.starts_with(source.find("micro_") == std::string::npos && source[0] == 'm' ? "measured" : "fitted to"))
        << key << ": " << source;
    for (std::sregex_iterator name(source.begin(), source.end(), program); name != std::sregex_iterator(); ++name)
      EXPECT_TRUE(recordings_.contains(name->str())) << key << ": " << source;
  }
}

TEST_F(H100KeySources, WhatAProbeMeasuresIsWhatItRead) {
  const std::string prefix = "measured by ";
  for (const auto& [key, source] : sources_) {
    if (!source.starts_with(prefix + "probe_")) continue;
    SCOPED_TRACE(key);
    unsigned compared = 0;
    for (const auto& [reading, read] : recordings_.at(source.substr(prefix.size())).at("readings").items()) {
      const std::vector<std::string> keys = keys_of(reading);
      if (std::ranges::count(keys, key) == 0) continue;
      ++compared;
      if (read.is_string()) {
        EXPECT_EQ(values_.at(key).is_string() ? values_.at(key) : nlohmann::json(values_.at(key).dump()), read);
        continue;
      }
      double product = 1;
      for (const std::string& factor : keys) product *= values_.at(factor).get<double>();
      // A probe can count only the shader's cycles.
      if (parameter_specs()[parameter_index(key)].unit == "L2 cycles") product *= l2_period(load_config("h100"));
      EXPECT_NEAR(product / read.get<double>(), 1, 0.1);
    }
    EXPECT_GT(compared, 0U);
  }
}

}  // namespace
}  // namespace heddle::test
