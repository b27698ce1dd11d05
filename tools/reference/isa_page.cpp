// The manual's page of the instruction set.
#include <fmt/format.h>

#include <algorithm>

#include "configs/text.h"
#include "isa/machine/formats.h"
#include "isa/machine/types.h"
#include "tools/reference/pages.h"

namespace heddle::reference {
namespace {

void print_formats() {
  fmt::print(
      "\n## Formats\n\nA cell gives a field's bits. A field that a format lacks counts as 0, and other bits must be "
      "0.\n\n| Field |");
  for (const isa::FormatSpec& format : isa::format_specs()) fmt::print(" {} |", format.name);
  fmt::print("\n|---|");
  for (size_t column = 0; column < isa::format_specs().size(); ++column) fmt::print("---|");
  for (const isa::FieldSpec& field : isa::field_specs()) {
    fmt::print("\n| `{}` |", field.name);
    for (const isa::FormatSpec& format : isa::format_specs()) {
      const auto slot = std::ranges::find(format.slots, field.field, &isa::FormatSpec::Slot::field);
      if (slot != format.slots.end() && slot->bits > 1) fmt::print(" {}:{}", slot->first + slot->bits - 1, slot->first);
      if (slot != format.slots.end() && slot->bits == 1) fmt::print(" {}", slot->first);
      fmt::print(" |");
    }
  }
  fmt::print("\n");
}

void print_fields() {
  fmt::print(
      "\n## Fields\n\nOne that is not here is like the one before it in the table above.\n\n| Field | Meaning "
      "|\n|---|---|\n");
  for (const isa::FieldSpec& field : isa::field_specs()) {
    if (field.flag != 0) {
      fmt::print("| `{}` | The suffix `.{}` |\n", field.name, field.meaning);
    } else if (!field.meaning.empty()) {
      fmt::print("| `{}` | {} |\n", field.name, field.meaning);
    }
  }
  std::vector<std::string_view> types;
  for (size_t type = 1; type < isa::kTypeCount; ++type) types.push_back(name_of(static_cast<isa::Type>(type)));
  fmt::print("\nLists count from 0. The types are none, {}.\n", fmt::join(types, ", "));
}

void print_operands() {
  fmt::print(
      "\n## Operand codes\n\nAn instruction has one immediate, which its operands share.\n\n| Code | Names "
      "|\n|---|---|\n");
  for (const isa::OperandCodeSpec& spec : isa::kOperandCodeSpecs)
    fmt::print("| {} | {} |\n", unsigned{spec.code}, spec.meaning);
  fmt::print("\nThe launch's values are {}.\n", fmt::join(split(isa::kLaunchValueNames, ' '), ", "));
}

void print_opcodes() {
  fmt::print(
      "\n## Opcodes\n\nEach means what the PTX instruction of its name means, with the operands in PTX's order, but "
      "for "
      "its note.\n\n| Number | Mnemonic | Format | Modes | Note |\n|---|---|---|---|---|\n");
  for (size_t number = 0; number < isa::kOpcodeCount; ++number) {
    const isa::OpcodeSpec& spec = isa::opcode_specs()[number];
    if (!spec.is_encoded()) continue;
    const std::string_view modes = mode_names(static_cast<isa::Opcode>(number));
    fmt::print("| {} | `{}` | {} | {}{} | {} |\n", number, spec.mnemonic, spec_of(spec.format).name,
               modes.starts_with(' ') ? "plain" : "", modes, spec.meaning);
  }
}

}  // namespace

void print_isa_page() {
  print_title("The instruction set", "`isa/machine/opcodes.def` and `encoding.def`");
  fmt::print(
      "[Lowering](lowering.md) turns PTX into words of {} bits, which the firmware loads. `heddle disassemble` prints "
      "them, and\n`rtl/decoder` takes one apart. The opcode chooses the format. [SASS](sass.md) has NVIDIA's own "
      "encoding.\n",
      isa::kInstructionBits);
  print_opcodes();
  print_formats();
  print_fields();
  print_operands();
}

}  // namespace heddle::reference
