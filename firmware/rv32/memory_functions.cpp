// What the compiler calls for copies and clears even in freestanding code.
#include "firmware/interface/types.h"

extern "C" {

void* memmove(void* target, const void* source, size_t bytes) {
  auto* to = static_cast<uint8_t*>(target);
  const auto* from = static_cast<const uint8_t*>(source);
  if (reinterpret_cast<uintptr_t>(to) < reinterpret_cast<uintptr_t>(from)) {
    for (size_t i = 0; i < bytes; ++i) to[i] = from[i];
  } else {
    for (size_t i = bytes; i > 0; --i) to[i - 1] = from[i - 1];
  }
  return target;
}

void* memcpy(void* target, const void* source, size_t bytes) {
  if ((reinterpret_cast<uintptr_t>(target) | reinterpret_cast<uintptr_t>(source) | bytes) % 4 != 0)
    return memmove(target, source, bytes);
  using Word [[gnu::may_alias]] = uint32_t;
  for (size_t i = 0; i < bytes / 4; ++i) static_cast<Word*>(target)[i] = static_cast<const Word*>(source)[i];
  return target;
}

void* memset(void* target, int value, size_t bytes) {
  for (size_t i = 0; i < bytes; ++i) static_cast<uint8_t*>(target)[i] = static_cast<uint8_t>(value);
  return target;
}

}  // extern "C"
