// The sequences for quotients, remainders and roots, against the host's own instructions.
#include <bit>
#include <cfenv>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <random>

#include "tests/isa/lower/harness.h"

namespace heddle::isa::test {
namespace {

template <class Bits>
using Pairs = std::vector<std::array<Bits, 2>>;

size_t rounds_of_operands() {
  const char* seeds = std::getenv("HEDDLE_TEST_SEEDS");
  constexpr size_t kMost = 32768;  // More would outlast the harness's patience with a kernel.
  return seeds != nullptr ? std::min(32 * std::stoul(seeds), kMost) : 1024;
}

/// The result of `instruction x, a, b` for each pair.
template <class Bits>
std::vector<Bits> results_of(const std::string& instruction, Pairs<Bits> pairs, bool is_unary = false,
                             const Target& target = {}) {
  const std::string bits = "b" + std::to_string(8 * sizeof(Bits));
  const size_t count = pairs.size();
  pairs.resize((count + 2 * kWarpSize) / kWarpSize * kWarpSize);
  Launch launch{.buffer = Buffer(pairs.size() * sizeof pairs[0] / 4),
                .count = static_cast<uint32_t>(pairs.size()),
                .target = target};
  std::memcpy(launch.buffer.data(), pairs.data(), 4 * launch.buffer.size());
  const Buffer buffer =
      run(module_of(kernel_with(".reg ." + bits + " a, b, x; next: mad.wide.u32 d0, t, " +
                                std::to_string(sizeof pairs[0]) + ", buffer; ld.global.v2." + bits + " {a, b}, [d0];" +
                                instruction + (is_unary ? " x, a;" : " x, a, b;") + "st.global." + bits +
                                " [d0], x; add.u32 t, t, 32; setp.lt.u32 p0, t, n; @p0 bra next;")),
          launch);
  std::memcpy(pairs.data(), buffer.data(), 4 * buffer.size());
  std::vector<Bits> results;
  for (size_t index = 0; index < count; ++index) results.push_back(pairs[index][0]);
  return results;
}

template <class Integer>
void check_integers(const std::string& type) {
  using Bits = std::make_unsigned_t<Integer>;
  constexpr unsigned kBits = 8 * sizeof(Bits);
  std::vector<Bits> edges;
  for (const unsigned power : {0U, 1U, kBits / 2 - 1, kBits / 2, kBits - 2, kBits - 1}) {
    for (const int step : {-1, 0, 1}) {
      edges.push_back((Bits{1} << power) + step);
      edges.push_back(-edges.back());
    }
  }
  Pairs<Bits> pairs;
  for (const Bits a : edges) {
    for (const Bits b : edges) pairs.push_back({a, b});
  }
  std::mt19937_64 random(kBits);
  const auto any_length = [&] { return static_cast<Bits>(random()) >> random() % kBits; };
  for (size_t round = 0; round < rounds_of_operands(); ++round) {
    const Bits a = any_length();
    const Bits b = any_length();
    const Bits multiple = b == 0 ? a : static_cast<Bits>(random()) / b * b;
    for (const Bits dividend : {a, Bits(-a), multiple, Bits(multiple - 1)}) pairs.push_back({dividend, b});
    pairs.push_back({a, Bits(-b)});
  }
  const std::vector<Bits> quotients = results_of("div." + type, pairs);
  const std::vector<Bits> remainders = results_of("rem." + type, pairs);
  for (size_t index = 0; index < pairs.size(); ++index) {
    const __int128 a = static_cast<Integer>(pairs[index][0]);
    const __int128 b = static_cast<Integer>(pairs[index][1]);
    // All ones is what silicon gives.
    ASSERT_EQ(quotients[index], static_cast<Bits>(b == 0 ? -1 : a / b))
        << type << ' ' << pairs[index][0] << " / " << pairs[index][1];
    ASSERT_EQ(remainders[index], static_cast<Bits>(b == 0 ? -1 : a % b))
        << type << ' ' << pairs[index][0] << " % " << pairs[index][1];
  }
}

TEST(Division, OfIntegersIsExact) {
  check_integers<uint16_t>("u16");
  check_integers<int16_t>("s16");
  check_integers<uint32_t>("u32");
  check_integers<int32_t>("s32");
  check_integers<uint64_t>("u64");
  check_integers<int64_t>("s64");
}

template <class Real>
class Rounded : public testing::Test {
 protected:
  using Bits = std::conditional_t<sizeof(Real) == 4, uint32_t, uint64_t>;
  using Limits = std::numeric_limits<Real>;
  static constexpr int kDigits = Limits::digits;

  void add(Real a, Real b) { pairs_.push_back({std::bit_cast<Bits>(a), std::bit_cast<Bits>(b)}); }
  uint64_t significand() { return random_() >> (64 - kDigits) | uint64_t{1} << (kDigits - 1); }
  int any_exponent() {
    return static_cast<int>(random_() % (2 * Limits::max_exponent + kDigits)) + Limits::min_exponent - 2 * kDigits;
  }

  void add_edges_and_any() {
    std::vector<Real> edges;
    for (const Real edge : {Real{0}, Limits::denorm_min(), Limits::min(), Real{1}, Real{2}, Real{3}, 1 / Limits::min(),
                            Limits::max(), Limits::infinity(), Limits::quiet_NaN()}) {
      edges.insert(edges.end(), {edge, -edge, std::nextafter(edge, Real{0}), std::nextafter(edge, Limits::infinity())});
    }
    for (const Real a : edges) {
      for (const Real b : edges) add(a, b);
    }
    for (size_t round = 0; round < rounds_of_operands(); ++round) {
      pairs_.push_back({static_cast<Bits>(random_()), static_cast<Bits>(random_())});
      add(std::ldexp(Real(significand()), any_exponent()), std::ldexp(Real(significand()), -kDigits));
      add(Limits::denorm_min() * Real(random_() % 64), Real(random_() % 64) / 4);  // Ties among the subnormals.
    }
  }

  /// Solves q * b = 1 or -1 modulo a power of two, so that a / b misses a float, or a tie, by the least possible.
  void add_hardest_quotients() {
    for (size_t round = 0; round < rounds_of_operands(); ++round) {
      const uint64_t b = significand() | 1;
      uint64_t inverse = b;
      for (int step = 0; step < 5; ++step) inverse *= 2 - b * inverse;
      for (const int bits : {kDigits, kDigits + 1}) {
        for (const int64_t miss : {1, -1}) {
          const unsigned __int128 q = (inverse * miss & ((uint64_t{1} << bits) - 1));
          const auto a = static_cast<Real>((q * b - miss) >> bits);
          add(a, Real(b));
          add(std::ldexp(a, any_exponent()), Real(b));
        }
      }
    }
  }

  /// Lifts r * r = miss to a power of two, so that a root misses a float, or a tie, by very little.
  void add_hardest_roots() {
    for (int64_t miss = -1023; miss < 1024; miss += 8) {
      for (const int bits : {kDigits, kDigits + 1, kDigits + 2}) {
        uint64_t root = 1;
        for (int bit = 3; bit < bits; ++bit) root += ((root * root - miss) >> bit & 1) << (bit - 1);
        const uint64_t half = uint64_t{1} << (bits - 1);
        for (const unsigned __int128 r : {root, half - root, half + root, 2 * half - root}) {
          const auto square = static_cast<Real>(r * r - miss);
          add(square, 1);
          add(std::ldexp(square, (any_exponent() - kDigits) & ~1), 1);
        }
      }
    }
  }

  void check(const std::string& opcode, Real (*exact)(Real, Real)) {
    for (const auto& [suffix, mode] :
         {std::pair{".rn", FE_TONEAREST}, {".rz", FE_TOWARDZERO}, {".rm", FE_DOWNWARD}, {".rp", FE_UPWARD}}) {
      const std::string instruction = opcode + suffix + (sizeof(Real) == 4 ? ".f32" : ".f64");
      const std::vector<Bits> results = results_of(instruction, pairs_, opcode != "div");
      for (size_t index = 0; index < pairs_.size(); ++index) {
        const auto [a, b] = std::bit_cast<std::array<Real, 2>>(pairs_[index]);
        std::fesetround(mode);
        const Real expected = exact(a, b);
        std::fesetround(FE_TONEAREST);
        const auto result = std::bit_cast<Real>(results[index]);
        ASSERT_TRUE(std::isnan(expected) ? std::isnan(result) : results[index] == std::bit_cast<Bits>(expected))
            << instruction << std::hex << ' ' << pairs_[index][0] << ", " << pairs_[index][1] << " gave "
            << results[index] << " for " << std::bit_cast<Bits>(expected);
      }
    }
  }

  std::mt19937_64 random_{kDigits};
  Pairs<Bits> pairs_;
};
using Precisions = testing::Types<float, double>;
TYPED_TEST_SUITE(Rounded, Precisions);

TYPED_TEST(Rounded, QuotientsAreTheHosts) {
  this->add_edges_and_any();
  this->add_hardest_quotients();
  this->check("div", [](TypeParam a, TypeParam b) { return a / b; });
}

TYPED_TEST(Rounded, ReciprocalsAreTheHosts) {
  this->add_edges_and_any();
  this->check("rcp", [](TypeParam a, TypeParam) { return 1 / a; });
}

TYPED_TEST(Rounded, RootsAreTheHosts) {
  this->add_edges_and_any();
  this->add_hardest_roots();
  this->check("sqrt", [](TypeParam a, TypeParam) { return std::sqrt(a); });
}

// ptxas 12 makes MUFU.RSQ and MUFU.RCP of it for sm_50, and MUFU.SQRT for sm_52.
TEST(ApproximateRoot, IsTheReciprocalOfAReciprocalRootWhereTheSfuHasNone) {
  using Limits = std::numeric_limits<float>;
  Pairs<uint32_t> arguments;
  for (const float edge : {0.0F, -0.0F, -1.0F, Limits::denorm_min(), Limits::min(), Limits::max(), Limits::infinity()})
    arguments.push_back({std::bit_cast<uint32_t>(edge)});
  for (uint32_t bits = 0; bits < 0x7f80'0000; bits += 1'000'003) arguments.push_back({bits});
  for (const bool flushes : {false, true}) {
    const std::string instruction = flushes ? "sqrt.approx.ftz.f32" : "sqrt.approx.f32";
    for (const unsigned capability : {50U, 52U}) {
      const Program program =
          lower_body("ld.global.f32 f0, [slot];" + instruction + " f1, f0; st.global.f32 [slot], f1;",
                     {.compute_capability = capability});
      EXPECT_EQ(std::ranges::count(program.code, Opcode::kSqrt, &Instruction::opcode), capability == 52);
    }
    const std::vector<uint32_t> results = results_of(instruction, arguments, true, {.compute_capability = 50});
    for (size_t index = 0; index < arguments.size(); ++index) {
      const auto argument = std::bit_cast<float>(arguments[index][0]);
      const double exact = std::sqrt(flushes && std::fpclassify(argument) == FP_SUBNORMAL ? 0.0 : argument);
      const auto result = std::bit_cast<float>(results[index]);
      // PTX's bounds of the two steps add up.
      if (std::isnormal(exact)) {
        EXPECT_NEAR(result / exact, 1, std::exp2(-22.9) + 0x1p-23) << argument;
      } else {
        EXPECT_TRUE(std::isnan(exact) ? std::isnan(result) : results[index] == std::bit_cast<uint32_t>(float(exact)))
            << argument;
      }
    }
  }
}

}  // namespace
}  // namespace heddle::isa::test
