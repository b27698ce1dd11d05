// A port of a Verilated module, seen as an array of equal elements.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>

#include "tlm/core/bits.h"

namespace heddle::testbench {

/// Element i of a port is its bits [i * element_bits +: element_bits]. Most ports have one.
class Port {
 public:
  /// `number` is its place among the module's ports.
  Port(const char* name, unsigned number, void* data, unsigned element_bits, unsigned elements)
      : data_(data),
        mask_(model::low_bits(element_bits)),
        bits_(element_bits),
        elements_(elements),
        number_(number),
        name_(name) {}

  [[nodiscard]] uint64_t get(unsigned index = 0) const {
    const unsigned first = index * bits_;
    if (width() <= 64) return narrow() >> first & mask_;
    const uint32_t* word = words() + first / 32;
    uint64_t value = *word >> first % 32;
    for (unsigned done = 32 - first % 32; done < bits_; done += 32) value |= uint64_t{*++word} << done;
    return value & mask_;
  }

  void set(uint64_t value) const { set(0, value); }
  /// Throws std::runtime_error if the value does not fit.
  void set(unsigned index, uint64_t value) const {
    if (value > mask_) [[unlikely]] {
      overflow(value);
    }
    const unsigned first = index * bits_;
    if (width() <= 64) {
      set_narrow((narrow() & ~(mask_ << first)) | value << first);
      return;
    }
    uint32_t* word = words() + first / 32;
    *word = static_cast<uint32_t>((*word & ~(mask_ << first % 32)) | value << first % 32);
    for (unsigned done = 32 - first % 32; done < bits_; done += 32) {
      ++word;
      *word = static_cast<uint32_t>((*word & ~(mask_ >> done)) | value >> done);
    }
  }

  /// Sets every element to 0.
  void clear() const {
    if (width() <= 64) {
      set_narrow(0);
    } else {
      std::memset(data_, 0, size_t{4} * model::divide_up(width(), 32));
    }
  }
  [[nodiscard]] bool any() const {
    if (width() <= 64) return narrow() != 0;
    uint32_t all = 0;
    for (unsigned i = 0; i < model::divide_up(width(), 32); ++i) all |= words()[i];
    return all != 0;
  }

  /// The bits of a port that is wider than 64, lowest first: the quick way to a row of 32-bit elements.
  [[nodiscard]] uint32_t* words() const { return static_cast<uint32_t*>(data_); }
  /// The same for a port of any width.
  [[nodiscard]] uint32_t word(unsigned index) const {
    return width() <= 64 ? static_cast<uint32_t>(narrow() >> 32 * index) : words()[index];
  }
  [[nodiscard]] unsigned number() const { return number_; }
  [[nodiscard]] unsigned element_bits() const { return bits_; }
  [[nodiscard]] unsigned width() const { return bits_ * elements_; }
  [[nodiscard]] unsigned elements() const { return elements_; }
  /// `data_o[3]`, or `valid_o` for a port of one element.
  [[nodiscard]] std::string label(unsigned index = 0) const;

 private:
  [[nodiscard]] uint64_t narrow() const {
    if (width() <= 8) return *static_cast<const uint8_t*>(data_);
    if (width() <= 16) return *static_cast<const uint16_t*>(data_);
    return width() <= 32 ? *words() : *static_cast<const uint64_t*>(data_);
  }
  void set_narrow(uint64_t value) const {
    if (width() <= 8) {
      *static_cast<uint8_t*>(data_) = static_cast<uint8_t>(value);
    } else if (width() <= 16) {
      *static_cast<uint16_t*>(data_) = static_cast<uint16_t>(value);
    } else if (width() <= 32) {
      *words() = static_cast<uint32_t>(value);
    } else {
      *static_cast<uint64_t*>(data_) = value;
    }
  }
  [[noreturn]] void overflow(uint64_t value) const;

  void* data_;
  uint64_t mask_;
  unsigned bits_;
  unsigned elements_;
  unsigned number_;
  const char* name_;
};

/// The width of an index into `count` things, as heddle_pkg::index_bits gives it: never 0.
[[nodiscard]] constexpr unsigned index_bits(uint64_t count) {
  return count <= 2 ? 1 : static_cast<unsigned>(std::bit_width(count - 1));
}
/// The width of a number from 0 to `most`.
[[nodiscard]] constexpr unsigned value_bits(uint64_t most) { return index_bits(most + 1); }

}  // namespace heddle::testbench
