// Bounds-checked reading of the files that compilers embed in a program.
#pragma once

#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string_view>

namespace heddle::isa::sass {

/// what() says what is wrong with the embedded device code.
class Malformed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

[[nodiscard]] inline std::string_view slice(std::string_view bytes, uint64_t offset, uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) throw Malformed("the embedded device code is cut short");
  return bytes.substr(offset, size);
}

template <class T>
[[nodiscard]] T read(std::string_view bytes, uint64_t offset) {
  T value;
  std::memcpy(&value, slice(bytes, offset, sizeof value).data(), sizeof value);
  return value;
}

}  // namespace heddle::isa::sass
