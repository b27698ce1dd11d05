// Random kernels give the same results lowered by Heddle and assembled by ptxas.
#include "cuda/fatbin/cubin.h"
#include "isa/sass/module.h"
#include "tests/isa/lower/random_kernel.h"
#include "tests/support/run_heddle.h"
#include "tests/support/scratch.h"
#include "tools/program/sass_tools.h"

namespace heddle::isa::test {
namespace {

RandomKernel kernel_for(uint32_t seed) { return RandomKernel(seed, RandomKernel::Corners::kThatPtxasKeeps); }

struct Assembly {
  const char* name;
  const char* architecture;
  const char* options;
};

class RandomSass : public testing::TestWithParam<Assembly> {
 protected:
  void SetUp() override {
    HEDDLE_USE_SASS_OR_SKIP();
    setenv("HEDDLE_CACHE", scratch_.path().c_str(), 1);
  }

  /// One module holds them all, as each start of a tool takes longer than a kernel does.
  static sass::Module assemble_kernels(uint32_t first_seed, uint32_t count) {
    std::string text = ".version 8.0\n.target sm_80\n.address_size 64\n" + std::string(RandomKernel::kFunctions);
    for (uint32_t seed = first_seed; seed < first_seed + count; ++seed)
      text += kernel_for(seed).kernel().insert(std::string_view(".entry k").size(), std::to_string(seed));
    const std::string cubin =
        program::assemble(program::find_sass_tool("ptxas").value_or(""), text, GetParam().architecture,
                          std::string("--fmad false ") + GetParam().options);
    return {fatbin::read_cubin(cubin), program::disassemble(program::find_sass_tool("nvdisasm").value_or(""), cubin)};
  }

 private:
  heddle::test::Scratch scratch_;
};

TEST_P(RandomSass, GivesTheResultsOfItsPtx) {
  constexpr uint32_t kPerModule = 50;
  for (uint32_t first = 0; first < seed_count(kPerModule); first += kPerModule) {
    const sass::Module module = assemble_kernels(first, kPerModule);
    for (uint32_t seed = first; seed < first + kPerModule; ++seed) {
      SCOPED_TRACE("seed " + std::to_string(seed));
      const Launch launch = random_launch(seed);
      const Buffer expected = run(module_of(kernel_for(seed).text(), "--fmad false"), launch);
      Buffer actual;
      EXPECT_NO_THROW(
          actual = run_kernel(module, module.translate("k" + std::to_string(seed), placement_of(module)), launch));
      if (actual.empty()) continue;
      const auto [got, wanted] = std::mismatch(actual.begin(), actual.end(), expected.begin());
      EXPECT_TRUE(got == actual.end()) << "word " << got - actual.begin() << std::hex << ": " << *got << ", not "
                                       << *wanted;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Assembled, RandomSass,
                         testing::Values(Assembly{"ForHopper", "90", ""}, Assembly{"ForAmpere", "80", ""},
                                         Assembly{"Unoptimised", "90", "-O0"},
                                         Assembly{"WithFewRegisters", "90a", "--maxrregcount 24"}),
                         [](const auto& test) { return std::string(test.param.name); });

}  // namespace
}  // namespace heddle::isa::test
