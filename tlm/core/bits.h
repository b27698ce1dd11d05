// Sets kept as bits.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>

#include "tlm/core/branchless.h"

namespace heddle::model {

[[nodiscard]] constexpr uint64_t bit(unsigned index) { return uint64_t{1} << index; }
/// The lowest `count` bits, for a count of 0 to 64.
[[nodiscard]] constexpr uint64_t low_bits(unsigned count) { return count >= 64 ? ~uint64_t{0} : bit(count) - 1; }

template <std::unsigned_integral Mask>
[[nodiscard]] constexpr unsigned lowest(Mask mask) {
  return static_cast<unsigned>(std::countr_zero(mask));
}

template <std::unsigned_integral Mask>
[[nodiscard]] constexpr unsigned count_bits(Mask mask) {
  return static_cast<unsigned>(std::popcount(mask));
}

/// The first member of a non-empty set above `previous`, wrapping round.
[[nodiscard]] inline unsigned next_in_turn(uint64_t mask, unsigned previous) {
  const uint64_t above = mask & (~uint64_t{1} << previous);
  return lowest(either(above != 0, above, mask));
}

/// `for (unsigned lane : Members(mask))` visits the set bits from the lowest.
class Members {
 public:
  explicit constexpr Members(uint64_t mask) : mask_(mask) {}
  [[nodiscard]] constexpr Members begin() const { return *this; }
  [[nodiscard]] static constexpr Members end() { return Members(0); }
  constexpr unsigned operator*() const { return lowest(mask_); }
  constexpr void operator++() { mask_ &= mask_ - 1; }
  constexpr bool operator==(const Members&) const = default;

 private:
  uint64_t mask_;
};

[[nodiscard]] constexpr uint32_t divide_up(uint32_t value, uint32_t divisor) { return (value + divisor - 1) / divisor; }
/// `value - amount`, or `least` if that is more.
[[nodiscard]] constexpr uint32_t subtract_to(uint32_t least, uint32_t value, uint32_t amount) {
  return value > amount + least ? value - amount : least;
}

}  // namespace heddle::model
