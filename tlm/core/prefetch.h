// Hints to the host's caches. They change no result.
//
// A large GPU's state is far bigger than those caches, so each part starts a quantum with none of its own there. A miss
// then takes as long as simulating an instruction, and a line that is fetched among many a twentieth of that.
#pragma once

#include <cstddef>

namespace heddle::model {

inline constexpr size_t kHostLineBytes = 64;

/// The address need not be valid.
[[gnu::always_inline]] inline void prefetch(const void* start, size_t bytes = 1) {
#pragma GCC unroll 4
  for (size_t at = 0; at < bytes; at += kHostLineBytes) __builtin_prefetch(static_cast<const char*>(start) + at);
  asm volatile("");  // Or GCC drops a caller that does nothing else.
}

}  // namespace heddle::model
