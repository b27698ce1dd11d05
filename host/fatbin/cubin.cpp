#include "host/fatbin/cubin.h"

#include <elf.h>

#include "host/fatbin/bytes.h"

namespace heddle::fatbin {
namespace {

// .nv.info is a run of records {u8 format, u8 attribute, u16 size}, which a payload follows in one format.
constexpr uint8_t kFormatWithPayload = 4;
constexpr uint8_t kRegisterCountAttribute = 0x2f;  // {u32 symbol, u32 registers}

class Elf {
 public:
  explicit Elf(std::string_view bytes) : bytes_(bytes), header_(read<Elf64_Ehdr>(bytes, 0)) {
    if (!bytes.starts_with(ELFMAG) || header_.e_ident[EI_CLASS] != ELFCLASS64) throw Error("a cubin is not 64-bit ELF");
    table_ = slice(bytes, header_.e_shoff, header_.e_shnum * sizeof(Elf64_Shdr));
  }

  [[nodiscard]] unsigned sections() const { return header_.e_shnum; }
  [[nodiscard]] Elf64_Shdr section(uint64_t index) const {
    return read<Elf64_Shdr>(table_, index * sizeof(Elf64_Shdr));
  }
  [[nodiscard]] std::string_view contents(const Elf64_Shdr& section) const {
    return slice(bytes_, section.sh_offset, section.sh_size);
  }
  [[nodiscard]] std::string_view name(const Elf64_Shdr& section) const {
    return string(header_.e_shstrndx, section.sh_name);
  }
  [[nodiscard]] std::string_view symbol_name(const Elf64_Shdr& symbols, uint64_t index) const {
    return string(symbols.sh_link, read<Elf64_Sym>(contents(symbols), index * sizeof(Elf64_Sym)).st_name);
  }

 private:
  [[nodiscard]] std::string_view string(uint64_t table, uint64_t offset) const {
    const std::string_view strings = contents(section(table));
    return slice(strings, offset, strings.find('\0', offset) - offset);
  }

  std::string_view bytes_;
  Elf64_Ehdr header_;
  std::string_view table_;
};

}  // namespace

RegisterCounts read_register_counts(std::string_view cubin) {
  const Elf elf(cubin);
  std::string_view info;
  Elf64_Shdr symbols{};
  for (unsigned i = 0; i < elf.sections(); ++i) {
    const Elf64_Shdr section = elf.section(i);
    if (section.sh_type == SHT_SYMTAB) symbols = section;
    if (elf.name(section) == ".nv.info") info = elf.contents(section);
  }

  RegisterCounts counts;
  for (uint64_t at = 0; at < info.size();) {
    const bool has_payload = read<uint8_t>(info, at) == kFormatWithPayload;
    const std::string_view payload = slice(info, at + 4, has_payload ? read<uint16_t>(info, at + 2) : 0);
    if (has_payload && read<uint8_t>(info, at + 1) == kRegisterCountAttribute) {
      counts.emplace(elf.symbol_name(symbols, read<uint32_t>(payload, 0)), read<uint32_t>(payload, 4));
    }
    at += 4 + payload.size();
  }
  return counts;
}

}  // namespace heddle::fatbin
