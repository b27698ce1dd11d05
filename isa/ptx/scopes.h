// The nested scopes of one function, and what its names stand for.
#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "isa/ptx/syntax.h"

namespace heddle::isa::ptx {

class Scopes {
 public:
  void open();
  void close();
  [[nodiscard]] uint32_t current() const { return current_; }

  /// Returns false if the current scope already has the name. A `family` is declared like `%r<10>`.
  [[nodiscard]] bool declare(std::string_view name, Operand::Binding binding, uint32_t index, bool family = false);
  /// Binds every name in the body, once all are declared: labels are used before they appear. Until then, a name's
  /// Operand::index is the scope it was seen in.
  void bind(Function& function) const;

 private:
  struct Meaning {
    Operand::Binding binding;
    uint32_t index;
  };
  struct Scope {
    uint32_t parent = kNoIndex;
    std::unordered_map<std::string_view, Meaning> names;
    std::unordered_map<std::string_view, Meaning> families;
  };

  bool look_up(const Function& function, std::string_view name, Operand& operand) const;
  void bind_name(Function& function, Operand& operand) const;
  void bind_operand(Function& function, Operand& operand, bool takes_address) const;

  std::vector<Scope> scopes_{1};
  uint32_t current_ = 0;
};

}  // namespace heddle::isa::ptx
