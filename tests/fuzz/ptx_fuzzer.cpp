// Any text is either refused with a message, or lowers to programs that pass the loader's checks.
// Sources: isa/machine/*.cpp isa/ptx/*.cpp isa/lower/*.cpp isa/lower/*/*.cpp
// Flags: -O0 -DFMT_SHARED -lfmt
// Seeds: tests/fuzz/ptx_seeds/*.ptx
#include <cstdint>
#include <cstdlib>

#include "isa/lower/module.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  namespace isa = heddle::isa;
  std::vector<isa::Program> programs;
  try {
    const isa::Module module(std::vector<isa::PtxSource>{{"fuzz.ptx", std::string(data, data + size)}});
    const isa::Placement placement{std::vector<uint64_t>(module.variables().size(), 0x7000'0000'0000)};
    for (size_t index = 0; index < module.variables().size(); ++index)
      static_cast<void>(module.initial_value(index, placement));
    const isa::Target target = size % 2 == 0 ? isa::Target{} : isa::Target{13, 16, false};
    for (const std::string& name : module.kernel_names())
      programs.push_back(module.lower(name, placement, target).program);
  } catch (const isa::Error&) {
    return 0;
  }
  for (const isa::Program& program : programs) {
    const isa::Program loaded = isa::deserialize(serialize(program));
    for (uint32_t pc = 0; pc < loaded.code.size(); ++pc) {
      if (disassemble(loaded, pc).empty() || locate(loaded, pc).empty()) std::abort();
    }
  }
  return 0;
}
