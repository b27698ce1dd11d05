// Lowering keeps the results of random kernels, and survives damaged ones.
#include "tests/isa/lower/random_kernel.h"

namespace heddle::isa::test {
namespace {

TEST(RandomKernels, GiveTheSameResultsHoweverTheyAreLowered) {
  const std::vector<Target> targets{
      {},
      {.max_registers_per_thread = 16},
      {.max_registers_per_thread = 16, .optimize = false},
      {.compute_capability = 20, .max_registers_per_thread = 63, .uniform_datapath = false}};
  for (uint32_t seed = 0; seed < seed_count(300); ++seed) {
    const std::string text = RandomKernel(seed).text();
    const Module module = module_of(text);
    Launch launch = random_launch(seed);
    launch.target.optimize = false;
    const Buffer expected = run(module, launch);
    for (size_t index = 0; index < targets.size(); ++index) {
      launch.target = targets[index];
      const Buffer actual = run(module, launch);
      const auto differs = std::ranges::mismatch(actual, expected).in1 - actual.begin();
      ASSERT_TRUE(actual == expected) << "seed " << seed << ", target " << index << ", word " << differs << "\n"
                                      << text;
    }
  }
}

TEST(RandomKernels, GiveTheSameResultsWhenTheySpillOrAreBuiltForDebugging) {
  uint32_t spilling = 0;
  for (uint32_t seed = 0; seed < seed_count(150); ++seed) {
    const std::string text = RandomKernel(~seed).text();
    const Module module = module_of(text, "--fmad false");
    Launch launch = random_launch(seed);
    const Buffer expected = run(module, launch);
    launch.target.max_registers_per_thread = 12 + seed % 20;
    ASSERT_TRUE(run(module, launch) == expected) << "seed " << seed << "\n" << text;
    ASSERT_TRUE(run(module_of(text, "-g"), launch) == expected) << "seed " << seed << ", with -g\n" << text;
    const Program capped = lower_k(module, launch.target);
    ASSERT_LE(capped.registers_per_thread, launch.target.max_registers_per_thread) << "seed " << seed;
    spilling += capped.local_bytes > lower_k(module).local_bytes ? 1 : 0;
  }
  EXPECT_GT(spilling, seed_count(150) / 2);
}

/// Deletes, repeats or transplants a few short stretches.
std::string damaged(std::string text, std::mt19937& random) {
  for (uint32_t edits = 1 + random() % 2; edits > 0; --edits) {
    const auto word_start = [&] {
      return std::min(text.find_first_of(" .,;", random() % text.size()), text.size() - 1);
    };
    const auto word_length = [&](size_t at) { return std::min(text.find_first_of(" .,;", at + 1), text.size()) - at; };
    const size_t from = word_start();
    const size_t to = word_start();
    const std::string piece = random() % 4 == 0 ? "" : text.substr(from, word_length(from));
    text.replace(to, random() % 4 == 0 ? 0 : word_length(to), piece);
  }
  return text;
}

TEST(DamagedKernels, AreRefusedOrBecomeValidPrograms) {
  uint32_t accepted = 0;
  uint32_t refused = 0;
  for (uint32_t seed = 0; seed < seed_count(1500); ++seed) {
    std::mt19937 random(seed);
    const std::string text = damaged(RandomKernel(seed / 10).text(), random);
    Program program;
    try {
      const Module module = module_of(text);
      program = module.lower("k", placement_of(module), {}).program;
    } catch (const Error& error) {
      ASSERT_THAT(error.what(), testing::AnyOf(testing::StartsWith("test.ptx:"), HasSubstr("no kernel named"))) << text;
      ++refused;
      continue;
    }
    ASSERT_NO_THROW(static_cast<void>(deserialize(serialize(program)))) << "seed " << seed << "\n" << text;
    ++accepted;
  }
  EXPECT_GT(accepted, 0U);
  EXPECT_GT(refused, 0U);
}

}  // namespace
}  // namespace heddle::isa::test
