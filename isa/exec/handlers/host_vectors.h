// The few steps that compilers do not find the vector instruction for. A handler that needs one takes the host as a
// template parameter.
#pragma once

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include <cmath>

#include "isa/exec/handlers/formats.h"

namespace heddle::isa {

struct PortableHost {
  static void fill(Octet& values, uint32_t value) { values = Octet{} + value; }
  template <class T>
  static void multiply_wide(const Octet& a, const Octet& b, Octet& low, Octet& high) {
    using Wide = std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>;
    for (unsigned lane = 0; lane < kOctetLanes; ++lane) {
      const Wide product = Wide{static_cast<T>(a[lane])} * Wide{static_cast<T>(b[lane])};
      low[lane] = static_cast<uint32_t>(product);
      high[lane] = static_cast<uint32_t>(product >> 32);
    }
  }
  static bool all_zero(const Octet& values) {
    return (values[0] | values[1] | values[2] | values[3] | values[4] | values[5] | values[6] | values[7]) == 0;
  }
  /// The lanes whose top bit is set.
  static LaneMask top_bits(const Row& row) {
    return lanes_where([&](unsigned lane) { return row[lane] >= kSignBit; });
  }
  static void permute(const Row& values, const Row& source_lanes, Row& result) {
    HEDDLE_ALL_LANES(lane) result[lane] = values[source_lanes[lane]];
  }
  /// Of the f16 in the low and in the high half of each word.
  static void widen_halves(const Octet& words, Octet* floats) {
    for (unsigned lane = 0; lane < kOctetLanes; ++lane) {
      floats[0][lane] = std::bit_cast<uint32_t>(f16_to_float(words[lane]));
      floats[1][lane] = std::bit_cast<uint32_t>(f16_to_float(words[lane] >> 16));
    }
  }
  /// All three hold the bits of floats.
  static void accumulate(Octet& sums, const Octet& a, const Octet& b) {
    const auto as_float = [](uint32_t bits) { return std::bit_cast<float>(bits); };
    for (unsigned lane = 0; lane < kOctetLanes; ++lane) {
      sums[lane] = std::bit_cast<uint32_t>(std::fma(as_float(a[lane]), as_float(b[lane]), as_float(sums[lane])));
    }
  }
};

#ifdef __x86_64__
struct Avx2Host {
  [[HEDDLE_AVX2]] static void fill(Octet& values, uint32_t value) {
    values = Octet(_mm256_set1_epi32(static_cast<int>(value)));
  }
  template <class T>
  [[HEDDLE_AVX2]] static void multiply_wide(const Octet& a, const Octet& b, Octet& low, Octet& high) {
    const auto x = __m256i(a);
    const auto y = __m256i(b);
    const __m256i odd_x = _mm256_srli_epi64(x, 32);
    const __m256i odd_y = _mm256_srli_epi64(y, 32);
    const __m256i even = std::is_signed_v<T> ? _mm256_mul_epi32(x, y) : _mm256_mul_epu32(x, y);
    const __m256i odd = std::is_signed_v<T> ? _mm256_mul_epi32(odd_x, odd_y) : _mm256_mul_epu32(odd_x, odd_y);
    low = Octet(_mm256_blend_epi32(even, _mm256_slli_epi64(odd, 32), 0xaa));
    high = Octet(_mm256_blend_epi32(_mm256_srli_epi64(even, 32), odd, 0xaa));
  }
  [[HEDDLE_AVX2]] static bool all_zero(const Octet& values) {
    return _mm256_testz_si256(__m256i(values), __m256i(values)) != 0;
  }
  [[HEDDLE_AVX2]] static LaneMask top_bits(const Row& row) {
    LaneMask lanes = 0;
    for (unsigned octet = 0; octet < kOctets; ++octet) {
      lanes |= static_cast<LaneMask>(_mm256_movemask_ps(__m256(octets(row)[octet]))) << octet * kOctetLanes;
    }
    return lanes;
  }
  [[HEDDLE_AVX2]] static void permute(const Row& values, const Row& source_lanes, Row& result) {
    for (unsigned octet = 0; octet < kOctets; ++octet) {
      const Octet sources = octets(source_lanes)[octet];
      __m256 candidates[kOctets];
      for (unsigned from = 0; from < kOctets; ++from) {
        candidates[from] = _mm256_permutevar8x32_ps(__m256(octets(values)[from]), __m256i(sources));
      }
      const __m256 lower = _mm256_blendv_ps(candidates[0], candidates[1], __m256(sources << 28));
      const __m256 upper = _mm256_blendv_ps(candidates[2], candidates[3], __m256(sources << 28));
      octets(result)[octet] = Octet(_mm256_blendv_ps(lower, upper, __m256(sources << 27)));
    }
  }
  [[HEDDLE_AVX2]] static void widen_halves(const Octet& words, Octet* floats) {
    const __m256i sorted =
        _mm256_permute4x64_epi64(_mm256_packus_epi32(__m256i(words & 0xffffU), __m256i(words >> 16)), 0xd8);
    floats[0] = Octet(_mm256_cvtph_ps(_mm256_castsi256_si128(sorted)));
    floats[1] = Octet(_mm256_cvtph_ps(_mm256_extracti128_si256(sorted, 1)));
  }
  [[HEDDLE_AVX2]] static void accumulate(Octet& sums, const Octet& a, const Octet& b) {
    sums = Octet(_mm256_fmadd_ps(__m256(a), __m256(b), __m256(sums)));
  }
};
#else
using Avx2Host = PortableHost;
#endif

/// Transposes a 4x4 matrix of words in the low halves of four octets, and another in their high halves.
[[gnu::always_inline]] inline void transpose_quads(Octet* rows) {
  const Octet a = __builtin_shufflevector(rows[0], rows[1], 0, 8, 1, 9, 4, 12, 5, 13);
  const Octet b = __builtin_shufflevector(rows[0], rows[1], 2, 10, 3, 11, 6, 14, 7, 15);
  const Octet c = __builtin_shufflevector(rows[2], rows[3], 0, 8, 1, 9, 4, 12, 5, 13);
  const Octet d = __builtin_shufflevector(rows[2], rows[3], 2, 10, 3, 11, 6, 14, 7, 15);
  rows[0] = __builtin_shufflevector(a, c, 0, 1, 8, 9, 4, 5, 12, 13);
  rows[1] = __builtin_shufflevector(a, c, 2, 3, 10, 11, 6, 7, 14, 15);
  rows[2] = __builtin_shufflevector(b, d, 0, 1, 8, 9, 4, 5, 12, 13);
  rows[3] = __builtin_shufflevector(b, d, 2, 3, 10, 11, 6, 7, 14, 15);
}

}  // namespace heddle::isa
