// From a cubin and its disassembly to kernels of machine code, one instruction for each of NVIDIA's.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isa/machine/program.h"
#include "isa/machine/variables.h"
#include "isa/sass/cubin.h"
#include "isa/sass/listing.h"

namespace heddle::isa::sass {

/// what() says what Heddle has no meaning for, as in `the instruction UBLKCP.S.G [UR4], [UR6], UR8`.
class Unsupported : public Error {
 public:
  using Error::Error;
};

[[nodiscard]] constexpr bool is_supported(unsigned architecture) { return architecture >= 80 && architecture <= 90; }

class Module {
 public:
  /// Throws Unsupported.
  Module(Cubin cubin, std::string listing);

  /// The constant banks are among them, each under its section's name.
  [[nodiscard]] const std::vector<Variable>& variables() const { return variables_; }
  [[nodiscard]] uint32_t constant_bytes() const { return constant_bytes_; }
  /// The first bytes of a variable, with the addresses in them filled in. The rest is zero.
  [[nodiscard]] std::vector<std::byte> initial_value(size_t variable, const Placement& placement) const;

  [[nodiscard]] std::vector<std::string> kernel_names() const;
  /// If so, its data may hold pointers that only SASS can call.
  [[nodiscard]] bool has_function_pointers() const {
    return !address_taken_.empty() || listing_->calls_relative_pointers();
  }
  /// Throws Unsupported.
  [[nodiscard]] Program translate(std::string_view kernel, const Placement& placement) const;

  // The rest is for the translation.
  [[nodiscard]] const Cubin& cubin() const { return cubin_; }
  [[nodiscard]] const Listing& listing() const { return *listing_; }
  /// The functions whose addresses are in its data or code, by their index among the symbols.
  [[nodiscard]] const std::vector<uint32_t>& address_taken() const { return address_taken_; }
  /// Where a bank starts in constant memory, if the kernel has it.
  [[nodiscard]] std::optional<uint32_t> bank_offset(unsigned bank, std::string_view kernel) const;
  [[nodiscard]] uint64_t address_of(uint32_t symbol, const Placement& placement) const;
  [[nodiscard]] static uint64_t address_of(const Section& code);

 private:
  struct Origin {
    uint32_t section = 0;
    uint64_t offset = 0;
    bool has_value = true;  ///< Not a variable within a bank, which has it already.
  };

  void lay_out_banks();
  void add_variables();
  void find_taken_addresses();

  Cubin cubin_;
  std::unique_ptr<Listing> listing_;
  std::vector<Variable> variables_;
  std::vector<Origin> origins_;                ///< Of each of those.
  std::map<uint32_t, size_t> variable_of_;     ///< By symbol.
  std::map<uint32_t, uint32_t> bank_offsets_;  ///< By section.
  std::vector<uint32_t> address_taken_;
  uint32_t constant_bytes_ = 0;
};

}  // namespace heddle::isa::sass
