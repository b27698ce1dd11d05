// Turns a function of one lane's values into a handler.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "isa/exec/handlers/decode.h"
#include "isa/exec/handlers/elements.h"
#include "isa/exec/warp.h"

/// Loops over every lane in a way that compilers turn into four straight runs of vector instructions.
#define HEDDLE_ALL_LANES(lane) for (unsigned lane = 0; (lane) < kWarpSize; ++(lane))

namespace heddle::isa {

inline constexpr uint32_t kSignBit = 0x8000'0000;
inline constexpr uint32_t kF32Infinity = 0x7f80'0000;
inline constexpr uint32_t kF32SmallestNormal = 0x0080'0000;
inline constexpr uint32_t kF32One = 0x3f80'0000;
/// The one NaN that single-precision arithmetic gives.
inline constexpr uint32_t kF32Nan = 0x7fff'ffff;

[[nodiscard]] constexpr unsigned first_lane(LaneMask lanes) { return std::countr_zero(lanes); }
[[nodiscard]] constexpr bool has_lane(LaneMask lanes, unsigned lane) { return (lanes >> lane & 1U) != 0; }
[[nodiscard]] constexpr uint32_t ones_if(bool condition) { return 0U - static_cast<uint32_t>(condition); }

/// Unlike ?:, this never becomes a branch, which would keep a loop from being vectorised.
[[nodiscard]] constexpr uint32_t choose(uint32_t mask, uint32_t chosen, uint32_t other) {
  return (chosen & mask) | (other & ~mask);
}

[[nodiscard]] constexpr LaneMask combine(Combine how, LaneMask comparison, LaneMask other) {
  switch (how) {
    case Combine::kAnd:
      return comparison & other;
    case Combine::kOr:
      return comparison | other;
    case Combine::kXor:
      return comparison ^ other;
    default:
      return comparison;
  }
}

/// The lanes of a mask, lowest first, for a range-based loop.
class EachLane {
 public:
  explicit constexpr EachLane(LaneMask lanes) : rest_(lanes) {}
  [[nodiscard]] constexpr EachLane begin() const { return *this; }
  [[nodiscard]] static constexpr EachLane end() { return EachLane(0); }
  constexpr unsigned operator*() const { return first_lane(rest_); }
  constexpr void operator++() { rest_ &= rest_ - 1; }
  constexpr bool operator==(const EachLane&) const = default;

 private:
  LaneMask rest_;
};

/// Eight lanes: one AVX2 register, or whatever the host makes of it.
using Octet [[gnu::vector_size(32), gnu::may_alias]] = uint32_t;
using Quad [[gnu::vector_size(16)]] = uint32_t;
inline constexpr unsigned kOctetLanes = 8;
inline constexpr unsigned kOctets = kWarpSize / kOctetLanes;

inline Octet* octets(Row& row) { return reinterpret_cast<Octet*>(row.data()); }
inline const Octet* octets(const Row& row) { return reinterpret_cast<const Octet*>(row.data()); }

inline constexpr Row kLaneBits = [] {
  Row bits{};
  HEDDLE_ALL_LANES(lane) bits[lane] = 1U << lane;
  return bits;
}();

/// `result` takes `chosen` in `lanes`, and `other` elsewhere. It may be either of them.
[[gnu::always_inline]] inline void blend(Row& result, const Row& chosen, const Row& other, LaneMask lanes) {
  const Octet positions = {0, 1, 2, 3, 4, 5, 6, 7};
  for (unsigned octet = 0; octet < kOctets; ++octet) {
    const Octet mask = 0U - ((Octet{} + lanes) >> (positions + octet * kOctetLanes) & 1U);
    octets(result)[octet] = (octets(chosen)[octet] & mask) | (octets(other)[octet] & ~mask);
  }
}

[[gnu::always_inline]] inline void write_row(Row& destination, const Row& values, LaneMask lanes) {
  if (lanes == kAllLanes) [[likely]] {
    // Not an assignment of rows: its narrow stores would stall the next handler's wide loads.
    octets(destination)[0] = octets(values)[0];
    octets(destination)[1] = octets(values)[1];
    octets(destination)[2] = octets(values)[2];
    octets(destination)[3] = octets(values)[3];
  } else {
    blend(destination, values, destination, lanes);
  }
}

template <class Test>
[[gnu::always_inline]] inline LaneMask lanes_where(Test test) {
  LaneMask lanes = 0;
  HEDDLE_ALL_LANES(lane) lanes |= kLaneBits[lane] & ones_if(test(lane));
  return lanes;
}

[[nodiscard]] inline uint64_t read_lane(const Row* rows, unsigned words, unsigned lane) {
  return words > 1 ? uint64_t{rows[1][lane]} << 32 | rows[0][lane] : rows[0][lane];
}

/// A 64-bit integer as its registers hold it, which vectorises better than uint64_t where it can be used.
struct Words {
  uint32_t low;
  uint32_t high;
};

/// The doubles of all lanes, in the order that takes the fewest shuffles to make: 0, 1, 4, 5, 2, 3, 6, 7 and so on.
struct alignas(32) Doubles : std::array<double, kWarpSize> {
  [[gnu::always_inline]] void join(const Row& low, const Row& high) {
    auto* const pairs = reinterpret_cast<Octet*>(data());
    for (size_t octet = 0; octet < kOctets; ++octet) {
      pairs[2 * octet] = __builtin_shufflevector(octets(low)[octet], octets(high)[octet], 0, 8, 1, 9, 4, 12, 5, 13);
      pairs[2 * octet + 1] =
          __builtin_shufflevector(octets(low)[octet], octets(high)[octet], 2, 10, 3, 11, 6, 14, 7, 15);
    }
  }
  [[gnu::always_inline]] void split(Row& low, Row& high) const {
    // Floats, as only they have a shuffle that picks from two vectors like this.
    using Floats [[gnu::vector_size(32), gnu::may_alias]] = float;
    const auto* const pairs = reinterpret_cast<const Floats*>(data());
    for (size_t octet = 0; octet < kOctets; ++octet) {
      const Floats first = pairs[2 * octet];
      const Floats second = pairs[2 * octet + 1];
      octets(low)[octet] = Octet(__builtin_shufflevector(first, second, 0, 2, 8, 10, 4, 6, 12, 14));
      octets(high)[octet] = Octet(__builtin_shufflevector(first, second, 1, 3, 9, 11, 5, 7, 13, 15));
    }
  }
};

/// What a handler looks at besides its operands' values. Each level costs a little more, and includes the last.
enum class Extras : uint8_t {
  kNone,
  kSigns,  ///< Operand::negate and Operand::absolute.
  kFlags,  ///< kFtz and kSat, for single precision.
};

[[nodiscard]] constexpr uint32_t flush_subnormal(uint32_t bits, uint32_t flush) {
  return bits & ~(ones_if((bits & kF32Infinity) == 0) & flush & ~kSignBit);
}

/// One source of an Op, read as values of type T.
template <class T, Extras kExtras>
class Source {
 public:
  [[gnu::always_inline]] Source(const Warp& warp, const Op& op, unsigned index) : rows_(warp.source(op, index)) {
    if constexpr (kExtras != Extras::kNone) {
      negate_ = ones_if(has_lane(op.negated, index));
      absolute_ = ones_if(has_lane(op.absolute, index));
    }
    if constexpr (kExtras == Extras::kFlags) flush_ = ones_if(op.instruction->has(kFtz));
  }

  [[gnu::always_inline]] T operator[](unsigned lane) const {
    const uint32_t low = rows_[0][lane];
    if constexpr (std::is_same_v<T, float>) {
      return std::bit_cast<float>(with_sign(flush_subnormal(low, flush_)));
    } else if constexpr (std::is_same_v<T, double>) {
      return std::bit_cast<double>(uint64_t{high_of_double(lane)} << 32 | low);
    } else if constexpr (std::is_same_v<T, Words>) {
      return {(low ^ negate_) - negate_, (rows_[1][lane] ^ negate_) - (negate_ & ones_if(low == 0))};
    } else if constexpr (sizeof(T) == 8) {
      const uint64_t negate = uint64_t{negate_} << 32 | negate_;
      return static_cast<T>(((uint64_t{rows_[1][lane]} << 32 | low) ^ negate) - negate);
    } else {
      return static_cast<T>((low ^ negate_) - negate_);
    }
  }

  [[gnu::always_inline]] Doubles doubles() const {
    Doubles values;
    if ((negate_ | absolute_) == 0) {
      values.join(rows_[0], rows_[1]);
    } else {
      Row high;
      HEDDLE_ALL_LANES(lane) high[lane] = high_of_double(lane);
      values.join(rows_[0], high);
    }
    return values;
  }

 private:
  [[nodiscard]] uint32_t with_sign(uint32_t top) const {
    return (top & ~(absolute_ & kSignBit)) ^ (negate_ & kSignBit);
  }
  /// A NaN keeps its sign.
  [[nodiscard]] uint32_t high_of_double(unsigned lane) const {
    const uint32_t high = rows_[1][lane];
    const uint32_t is_nan = ones_if(((high & ~kSignBit) | static_cast<uint32_t>(rows_[0][lane] != 0)) > 0x7ff0'0000);
    return choose(is_nan, high, with_sign(high));
  }

  const Row* rows_;
  uint32_t negate_ = 0;
  uint32_t absolute_ = 0;
  uint32_t flush_ = 0;
};

/// Turns results of type T into register words.
template <class T, Extras kExtras>
class Encoder {
 public:
  [[gnu::always_inline]] explicit Encoder(const Op& op) {
    if constexpr (kExtras == Extras::kFlags) {
      flush_ = ones_if(op.instruction->has(kFtz));
      saturate_ = ones_if(op.instruction->has(kSat));
    }
  }

  [[gnu::always_inline]] Words operator()(T value) const {
    if constexpr (std::is_same_v<T, float>) {
      const auto bits = std::bit_cast<uint32_t>(value);
      const uint32_t plain = __builtin_isnan(value) ? kF32Nan : bits;
      if constexpr (kExtras != Extras::kFlags) return {plain, 0};
      const uint32_t clamped = (bits < kF32One ? bits : kF32One) & ones_if(bits <= kF32Infinity);
      return {flush_subnormal(choose(saturate_, clamped, plain), flush_), 0};
    } else if constexpr (std::is_same_v<T, Words>) {
      return value;
    } else if constexpr (sizeof(T) == 8) {
      const auto bits = std::bit_cast<uint64_t>(value);
      return {static_cast<uint32_t>(bits), static_cast<uint32_t>(bits >> 32)};
    } else {
      return {static_cast<uint32_t>(value), 0};
    }
  }

 private:
  uint32_t flush_ = 0;
  uint32_t saturate_ = 0;
};

/// A GPU flushes a result that would be subnormal if the exponent had no lower limit. The host gives some of those
/// as the smallest normal number, so such a result is worked out again in double precision.
template <auto kPrecise, class... Sources>
[[gnu::noinline]] void flush_borderline(Row& results, const Sources&... sources) {
  HEDDLE_ALL_LANES(lane) {
    if ((results[lane] & ~kSignBit) != kF32SmallestNormal) continue;
    const auto doubled = static_cast<float>(2 * kPrecise(sources[lane]...));
    if (__builtin_fabsf(doubled) < 0x1p-125F) results[lane] &= kSignBit;
  }
}

template <auto kFunction, class... Operands>
[[gnu::always_inline]] inline void map_doubles(Row& low, Row& high, const Operands&... operands) {
  Doubles results;
  HEDDLE_ALL_LANES(lane) results[lane] = kFunction(operands[lane]...);
  results.split(low, high);
}

template <auto kFunction, Extras kExtras, auto kPrecise, class R, class... Operands, unsigned... kIndices>
[[gnu::always_inline]] inline void map_lanes(Warp& warp, const Op& op, LaneMask lanes, R (* /*function*/)(Operands...),
                                             std::integer_sequence<unsigned, kIndices...> /*indices*/) {
  [&](const Source<Operands, kExtras>... sources) {
    // The result is collected first, so that it may overlap any source.
    Row low;
    Row high;
    if constexpr (std::is_same_v<R, double> && (std::is_same_v<Operands, double> && ...)) {
      map_doubles<kFunction>(low, high, sources.doubles()...);
    } else {
      const Encoder<R, kExtras> encode(op);
      HEDDLE_ALL_LANES(lane) {
        const Words words = encode(kFunction(sources[lane]...));
        low[lane] = words.low;
        high[lane] = words.high;
      }
    }
    if constexpr (!std::is_null_pointer_v<decltype(kPrecise)>) {
      const auto borderline = [&](unsigned lane) { return (low[lane] & ~kSignBit) == kF32SmallestNormal; };
      if (op.instruction->has(kFtz) && lanes_where(borderline) != 0) flush_borderline<kPrecise>(low, sources...);
    }
    Row* const destination = warp.destination(op);
    write_row(destination[0], low, lanes);
    if constexpr (sizeof(R) == 8) write_row(destination[1], high, lanes);
  }(Source<Operands, kExtras>(warp, op, kIndices)...);
}

template <class R, class... Operands>
constexpr auto operand_indices(R (* /*function*/)(Operands...)) {
  return std::make_integer_sequence<unsigned, sizeof...(Operands)>();
}

/// The handler for a function such as `float add(float, float)`, whose signature says how to read and write. It is
/// called for inactive lanes too, so it must be safe on any values. `kPrecise` is the same in double precision, for one
/// whose result may be an inexact subnormal float.
template <auto kFunction, Extras kExtras = Extras::kNone, auto kPrecise = nullptr>
void lanewise(Warp& warp, const Op& op, LaneMask lanes) {
  map_lanes<kFunction, kExtras, kPrecise>(warp, op, lanes, kFunction, operand_indices(kFunction));
}

template <auto kFunction, Extras kExtras = Extras::kNone>
[[nodiscard]] Handler vector_handler(const Decoder& decoder) {
  return decoder.vectorised<lanewise<kFunction, kExtras>>();
}

/// For the commonest operations, which are worth a second handler that skips the signs.
template <auto kFunction>
[[nodiscard]] Handler signed_handler(const Decoder& decoder) {
  return decoder.modified() ? vector_handler<kFunction, Extras::kSigns>(decoder) : vector_handler<kFunction>(decoder);
}

// Rare forms share one scalar loop, and their functions look at the instruction's fields as they run.
struct LaneResult {
  uint64_t value;     ///< For dst[0]; bit 0 if that is a predicate.
  bool flag = false;  ///< For dst[1].
};
/// Gets each source's raw bits: 0 or 1 for a predicate, and 0 if it is absent.
using LaneFunction = LaneResult (*)(const Instruction& instruction, uint64_t a, uint64_t b, uint64_t c, uint64_t d);

void run_each_lane(Warp& warp, const Op& op, LaneMask lanes, LaneFunction function);

template <LaneFunction kFunction>
void scalar_handler(Warp& warp, const Op& op, LaneMask lanes) {
  run_each_lane(warp, op, lanes, kFunction);
}

}  // namespace heddle::isa
