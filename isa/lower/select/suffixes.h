// The dotted words after an instruction's name, taken one at a time. Whatever nobody takes is unsupported.
#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

#include "isa/machine/instruction.h"

namespace heddle::isa::select {

class Suffixes {
 public:
  Suffixes() = default;
  explicit Suffixes(std::string_view opcode);

  [[nodiscard]] std::string_view name() const { return name_; }
  [[nodiscard]] const std::vector<std::string_view>& left() const { return left_; }

  bool take(std::string_view suffix);
  /// Takes the leftmost suffix that is one of `choices`, and returns which.
  std::optional<uint8_t> take_one_of(std::initializer_list<std::string_view> choices);
  void take_all_starting(std::string_view prefix);
  /// The leftmost type, or Type::kNone.
  Type take_type();
  /// Those of the Flag bits in `allowed` that are spelled.
  uint32_t take_flags(uint32_t allowed);
  std::optional<Rounding> take_rounding();
  Space take_space();
  std::optional<Scope> take_scope();
  Combine take_combine();
  /// The 4 of `.v4`, or 1.
  unsigned take_vector();

 private:
  std::string_view name_;
  std::vector<std::string_view> left_;
};

}  // namespace heddle::isa::select
