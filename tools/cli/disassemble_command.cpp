#include <fmt/format.h>

#include <algorithm>

#include "configs/text.h"
#include "cuda/fatbin/fatbin.h"
#include "host/driver/ptx.h"
#include "isa/machine/encoding.h"
#include "tlm/core/capabilities.h"
#include "tools/cli/commands.h"
#include "tools/cli/shared_options.h"
#include "tools/program/elf.h"
#include "tools/program/files.h"

namespace heddle::cli {
namespace {

/// One for each module that the program would register.
std::vector<fatbin::DeviceCode> read_modules(const std::string& file, const program::CompileOptions& options) {
  if (file.ends_with(".ptx")) return {{.ptx = {{program::read_file(file)}}, .functions = {}, .cubin = {}}};
  static_cast<void>(program::open_file(file));  // For the system's reason why not.
  const std::optional<program::Linkage> linkage =
      program::read_linkage(file.ends_with(".cu") ? program::compile(file, options).path.string() : file, true);
  if (!linkage) throw std::runtime_error(fmt::format("{} is not a .cu file, a .ptx file or an executable", file));
  std::vector<fatbin::DeviceCode> modules = fatbin::read_section(linkage->fatbins, options.compute_capability);
  fatbin::DeviceCode& linked = modules.emplace_back();
  for (const fatbin::DeviceCode& part : fatbin::read_section(linkage->linked_fatbins, options.compute_capability))
    linked.ptx.insert(linked.ptx.end(), part.ptx.begin(), part.ptx.end());
  std::erase_if(modules, [](const fatbin::DeviceCode& module) { return module.ptx.empty(); });
  if (modules.empty()) throw std::runtime_error(fmt::format("{} has no PTX, from which Heddle's code is made", file));
  return modules;
}

/// No device has given the variables their addresses, so these are made up.
isa::Placement place_anywhere(const isa::Module& module) {
  constexpr uint64_t kSpacing = uint64_t{1} << 40;
  isa::Placement placement{.addresses = {}, .constant_address = kSpacing};
  for (const isa::Variable& variable : module.variables()) {
    placement.addresses.push_back(variable.space == isa::Space::kConstant
                                      ? placement.constant_address + variable.constant_offset
                                      : (placement.addresses.size() + 2) * kSpacing);
  }
  return placement;
}

void print_kernel(const driver::Ptx::Lowered& lowered) {
  // The text is that of the words, and not of what they were made from.
  const isa::Program kernel = isa::deserialize(isa::serialize(lowered.program));
  fmt::print("{}: {} instructions, {} registers, {} bytes shared, {} local\n", isa::display_name(kernel.name),
             kernel.code.size(), lowered.registers, kernel.static_shared_bytes, kernel.local_bytes);
  for (uint32_t pc = 0; pc < kernel.code.size(); ++pc) {
    fmt::print("{:5}  {}  {:44}  {}\n", pc, isa::to_text(isa::encode(kernel, pc)), isa::disassemble(kernel, pc),
               isa::locate(kernel, pc));
  }
}

}  // namespace

int disassemble_command(const Words& words) {
  CommandLine line("disassemble [--config C] [--kernel NAME] PROGRAM",
                   "Prints the instruction words that a program's PTX is lowered to, without running it.\n"
                   "PROGRAM is a .cu file, a .ptx file or an executable.");
  ConfigOptions gpu_options;
  gpu_options.declare(line);
  PluginOptions plugins;
  plugins.declare(line);
  program::CompileOptions compile;
  declare(line, compile);
  std::string wanted;
  line.option("kernel", "NAME", wanted, "Only this kernel. Without template arguments, all its instances.");
  const std::string file = line.parse(words, 1, 1)[0];

  FileRoles files;
  plugins.load(files);
  const firmware::Capabilities gpu = model::capabilities_of(gpu_options.load());
  compile.compute_capability = gpu.compute_capability;
  Words others;
  size_t printed = 0;
  for (fatbin::DeviceCode& code : read_modules(file, compile)) {
    std::vector<isa::PtxSource> sources;
    for (fatbin::Ptx& ptx : code.ptx)
      sources.push_back({file, std::move(ptx.text), isa::parse_assembler_options(ptx.options)});
    driver::Ptx ptx{isa::Module(std::move(sources))};
    for (const auto& [name, function] : code.functions)
      ptx.assembled[name] = {function.registers, function.stack_bytes};
    for (const std::string& mangled : ptx.code.kernel_names()) {
      const std::string name = isa::display_name(mangled);
      if (!wanted.empty() && wanted != mangled && wanted != name && !name.starts_with(wanted + '<')) {
        others.push_back(name);
        continue;
      }
      if (printed++ != 0) fmt::print("\n");
      print_kernel(ptx.lower(mangled, place_anywhere(ptx.code), gpu));
    }
  }
  if (printed != 0) return 0;
  if (others.empty()) throw std::runtime_error(fmt::format("{} has no kernels", file));
  throw std::runtime_error(
      fmt::format("{} has no kernel '{}'; did you mean '{}'?", file, wanted, nearest_name(wanted, others)));
}

}  // namespace heddle::cli
