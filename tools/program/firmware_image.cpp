#include "tools/program/firmware_image.h"

#include <cxxabi.h>
#include <fmt/core.h>
#include <gelf.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <stdexcept>

#include "tools/program/files.h"

namespace heddle::program {
namespace {

std::map<uint32_t, std::string> code_symbols(Elf* elf) {
  std::map<uint32_t, std::string> symbols;
  GElf_Shdr about;
  for (Elf_Scn* section = nullptr; gelf_getshdr(section = elf_nextscn(elf, section), &about) != nullptr;) {
    GElf_Sym symbol;
    for (int i = 1; about.sh_type == SHT_SYMTAB && gelf_getsym(elf_getdata(section, nullptr), i, &symbol) != nullptr;
         ++i) {
      GElf_Shdr home;
      const char* const name = elf_strptr(elf, about.sh_link, symbol.st_name);
      const bool in_code =
          gelf_getshdr(elf_getscn(elf, symbol.st_shndx), &home) != nullptr && (home.sh_flags & SHF_EXECINSTR) != 0;
      if (in_code && name != nullptr && *name != '\0' && *name != '.' && *name != '$')
        symbols.emplace(static_cast<uint32_t>(symbol.st_value), name);
    }
  }
  return symbols;
}

}  // namespace

FirmwareImage::FirmwareImage(const std::filesystem::path& path) {
  const auto require = [&](bool holds, const char* complaint) {
    if (!holds) throw std::runtime_error(fmt::format("--firmware: {} {}", path.string(), complaint));
  };
  std::string file = read_file(path);
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_memory(file.data(), file.size()), elf_end);
  GElf_Ehdr header;
  require(gelf_getehdr(elf.get(), &header) != nullptr && gelf_getclass(elf.get()) == ELFCLASS32 &&
              header.e_machine == EM_RISCV && header.e_type == ET_EXEC,
          "is not a 32-bit RISC-V executable");
  require((header.e_flags & (EF_RISCV_RVC | EF_RISCV_FLOAT_ABI)) == 0,
          "has compressed or floating-point instructions; build it with -march=rv32im -mabi=ilp32");
  entry = static_cast<uint32_t>(header.e_entry);
  for (int i = 0; i < header.e_phnum; ++i) {
    GElf_Phdr segment;
    require(gelf_getphdr(elf.get(), i, &segment) != nullptr && segment.p_offset + segment.p_filesz <= file.size(),
            "is cut short");
    if (segment.p_type != PT_LOAD || segment.p_memsz == 0) continue;
    segments.push_back({static_cast<uint32_t>(segment.p_paddr),
                        static_cast<uint32_t>(std::max(segment.p_memsz, segment.p_filesz)),
                        file.substr(segment.p_offset, segment.p_filesz)});
  }
  symbols = code_symbols(elf.get());
}

std::string FirmwareImage::locate(uint32_t address) const {
  const auto holds_it = [&](const Segment& segment) { return address - segment.address < segment.memory_bytes; };
  auto symbol = symbols.upper_bound(address);
  if (symbol == symbols.begin() || std::ranges::none_of(segments, holds_it)) return fmt::format("{:#010x}", address);
  --symbol;
  const std::unique_ptr<char, void (*)(void*)> plain(
      abi::__cxa_demangle(symbol->second.c_str(), nullptr, nullptr, nullptr), std::free);
  return fmt::format("{:#010x} ({}+{:#x})", address, plain ? plain.get() : symbol->second, address - symbol->first);
}

}  // namespace heddle::program
