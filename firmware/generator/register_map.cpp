// Prints the register map as a SystemVerilog package or as a page of the manual.
#include <fmt/core.h>

#include <cctype>
#include <string>
#include <string_view>
#include <vector>

#include "firmware/interface/registers.h"

namespace {

using heddle::firmware::Capabilities;
namespace regs = heddle::firmware::regs;

struct Register {
  std::string_view name;
  size_t offset;
  std::string_view access;
  std::string_view meaning;
  size_t words = 1;
};

struct Interrupt {
  std::string_view name;
  unsigned bit;
  std::string_view meaning;
};

std::vector<Register> registers() {
  return {
#define HEDDLE_REGISTER(constant, name, offset, access, meaning) {#name, offset, access, meaning},
#define HEDDLE_CAPABILITY(name, meaning) HEDDLE_CAPABILITY_ARRAY(name, 1, meaning)
#define HEDDLE_CAPABILITY_ARRAY(name, words, meaning) \
  {#name, regs::kCapabilityBase + offsetof(Capabilities, name), "r", meaning, words},
#include "firmware/interface/registers.def"
  };
}

std::vector<Interrupt> interrupts() {
  return {
#define HEDDLE_INTERRUPT(constant, name, bit, meaning) {#name, bit, meaning},
#include "firmware/interface/registers.def"
  };
}

std::string camel_case(std::string_view name) {
  std::string result;
  for (size_t i = 0; i < name.size(); ++i) {
    if (name[i] != '_') result += i == 0 || name[i - 1] == '_' ? static_cast<char>(std::toupper(name[i])) : name[i];
  }
  return result;
}

void print_systemverilog() {
  fmt::print("// Generated from firmware/interface/registers.def.\npackage heddle_registers_pkg;\n");
  fmt::print("  localparam logic [31:0] IdentityValue = 32'h{:08X};\n", regs::kIdentityValue);
  fmt::print("  localparam logic [31:0] VersionValue = 32'd{};\n\n", regs::kVersionValue);
  for (const Register& entry : registers()) {
    const std::string name = camel_case(entry.name);
    fmt::print("  localparam logic [11:0] Reg{} = 12'h{:03X};  // {}: {}\n", name, entry.offset, entry.access,
               entry.meaning);
    if (entry.words > 1) fmt::print("  localparam int unsigned Reg{}Words = {};\n", name, entry.words);
  }
  fmt::print("\n");
  for (const Interrupt& entry : interrupts()) {
    fmt::print("  localparam int unsigned Irq{} = {};  // {}\n", camel_case(entry.name), entry.bit, entry.meaning);
  }
  fmt::print("endpackage\n");
}

void print_markdown() {
  fmt::print(
      "# Registers\n\n"
      "Generated from `firmware/interface/registers.def` by `build/firmware/heddle_register_map markdown`.\n"
      "Every register is 32 bits wide; `w1c` means that writing 1 clears a bit. [Firmware](firmware.md) explains their "
      "use.\n\n| Offset | Name | Access | Meaning |\n|---|---|---|---|\n");
  for (const Register& entry : registers()) {
    fmt::print("| 0x{:03X} | `{}{}` | {} | {} |\n", entry.offset, entry.name,
               entry.words > 1 ? fmt::format("[{}]", entry.words) : "", entry.access, entry.meaning);
  }
  fmt::print("\n## Interrupts\n\n| Bit | Name | Meaning |\n|---|---|---|\n");
  for (const Interrupt& entry : interrupts()) fmt::print("| {} | `{}` | {} |\n", entry.bit, entry.name, entry.meaning);
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view format = argc == 2 ? argv[1] : "";
  if (format == "systemverilog") {
    print_systemverilog();
  } else if (format == "markdown") {
    print_markdown();
  } else {
    fmt::print(stderr, "usage: heddle_register_map systemverilog|markdown\n");
    return 64;
  }
  return 0;
}
