// Deals consecutive numbers out over sets, slices or banks.
#pragma once

#include <cstdint>

namespace heddle::model {

/// Each run of `places` consecutive numbers covers every place once. When hashed, each run starts somewhere else, so
/// that strides spread out too.
class Spread {
 public:
  struct Position {
    uint64_t run;
    uint32_t place;
  };

  Spread(uint32_t places, bool hashed)
      : reciprocal_(~uint64_t{0} / places), places_(places), multiplier_(hashed ? 0x9e3779b97f4a7c15 : 0) {}

  /// Exact while number * places fits in 64 bits.
  [[nodiscard]] Position locate(uint64_t number) const {
    const auto run = static_cast<uint64_t>((static_cast<__uint128_t>(number + 1) * reciprocal_) >> 64);
    const uint64_t mixed = run * multiplier_;
    const uint64_t start = ((((mixed ^ (mixed >> 29)) * multiplier_) >> 32) * places_) >> 32;
    const auto place = static_cast<uint32_t>(number - run * places_ + start);
    return {run, place >= places_ ? place - places_ : place};
  }

 private:
  uint64_t reciprocal_;
  uint32_t places_;
  uint64_t multiplier_;
};

}  // namespace heddle::model
