// Moves a memory instruction's data a lane at a time, which serves every access.
#pragma once

#include <cstring>

#include "isa/exec/handlers/addresses.h"

namespace heddle::isa {

constexpr unsigned words_in(uint32_t bytes) { return (bytes + 3) / 4; }

inline size_t word_stride(const MemoryAccess& access, unsigned lane) {
  return has_lane(access.local, lane) ? sizeof(Row) : 4;
}

template <class T>
T read_as(const std::byte* cell) {
  T value;
  std::memcpy(&value, cell, sizeof value);
  return value;
}

// An element is one T, or kWords of them.
template <class T, unsigned kWords>
[[gnu::noinline]] void load_by_lane(const MemoryAccess& access, LaneMask lanes, Row* data) {
  for (const unsigned lane : EachLane(lanes)) {
    const std::byte* const cell = cell_of(access, lane);
    for (unsigned word = 0; word < kWords; ++word) {
      data[word][lane] = static_cast<uint32_t>(read_as<T>(cell + word * word_stride(access, lane)));
    }
  }
}

template <class T, unsigned kWords>
[[gnu::noinline]] void store_by_lane(const MemoryAccess& access, LaneMask lanes, const Row* data) {
  for (const unsigned lane : EachLane(lanes)) {
    std::byte* const cell = cell_of(access, lane);
    for (unsigned word = 0; word < kWords; ++word) {
      const auto value = static_cast<T>(data[word][lane]);
      std::memcpy(cell + word * word_stride(access, lane), &value, sizeof value);
    }
  }
}

/// Calls `visit` with the element type and word count of an access.
template <class Visit>
auto with_element(uint32_t bytes, bool with_sign, Visit visit) {
  switch (bytes) {
    case 1:
      return with_sign ? visit.template operator()<int8_t, 1>() : visit.template operator()<uint8_t, 1>();
    case 2:
      return with_sign ? visit.template operator()<int16_t, 1>() : visit.template operator()<uint16_t, 1>();
    case 4:
      return visit.template operator()<uint32_t, 1>();
    case 8:
      return visit.template operator()<uint32_t, 2>();
    default:
      return visit.template operator()<uint32_t, 4>();
  }
}

/// Any instruction but cp.async and tex.
void perform_by_lane(Warp& warp, const Op& op, const MemoryAccess& access);

}  // namespace heddle::isa
