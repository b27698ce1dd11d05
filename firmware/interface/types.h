// All that the firmware takes from the compiler. A freestanding target has no C++ library.
#pragma once

#include <stddef.h>
#include <stdint.h>

namespace heddle::firmware {

template <class T, size_t Size>
struct Array {
  T elements[Size]{};

  [[nodiscard]] static constexpr size_t size() { return Size; }
  constexpr T& operator[](size_t index) { return elements[index]; }
  constexpr const T& operator[](size_t index) const { return elements[index]; }
};

/// Width, height and depth.
using Extent = Array<uint32_t, 3>;

[[nodiscard]] constexpr uint64_t volume(const Extent& extent) { return uint64_t{extent[0]} * extent[1] * extent[2]; }

template <class T>
[[nodiscard]] constexpr T least(T a, T b) {
  return b < a ? b : a;
}

template <class T>
[[nodiscard]] constexpr T greatest(T a, T b) {
  return a < b ? b : a;
}

}  // namespace heddle::firmware
